import {
  type BlockObjectResponse,
  Client,
  type DatabaseObjectResponse,
  type DataSourceObjectResponse,
  isFullBlock,
  isFullDatabase,
  isFullDataSource,
  isFullPage,
  isHTTPResponseError,
  type ListBlockChildrenResponse,
  type PageObjectResponse,
  type SearchResponse,
} from "@notionhq/client";
import { KbError } from "../../src/core/errors.js";
import type { HttpClient } from "../../src/kit/http.js";
import { collect, paginate } from "../../src/kit/paginate.js";
import type { Options } from "./options.js";

export type Page = PageObjectResponse;
export type Block = BlockObjectResponse;
export type Database = DatabaseObjectResponse;
export type DataSource = DataSourceObjectResponse;
export type SearchResult = SearchResponse["results"][number];
export type ChildBlock = ListBlockChildrenResponse["results"][number];

interface List<Item> {
  results: Item[];
  has_more: boolean;
  next_cursor: string | null;
  request_status?: { type: string };
}

export interface Results<Item> {
  items: Item[];
  /** Notion stopped at its limit of 10,000 results, and still said that there are no more. */
  cut: boolean;
}

/** From 2026-12-01 on, searches and queries leave out every property but the title. */
const NOTION_VERSION = "2026-03-11";
const PAGE_SIZE = 100;
/** The client's timeout cannot be turned off, and would count the wait for a Retry-After. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const REMEDIES: Record<number, string> = {
  401: "Check `token`: it is wrong, or has been refreshed or revoked.",
  403: 'Give the connection the "Read content" capability.',
  404: "Check that the page is shared with the connection, and `apiUrl` if it is set.",
  429: "Lower `requestsPerSecond`, or try again later.",
};

export class NotionError extends KbError {
  override name = "NotionError";
  readonly status: number;
  /** Notion's own code. An answer from a proxy or from the wrong address has none. */
  readonly code: string | undefined;

  constructor(status: number, code: string | undefined, reason: string) {
    const remedy = REMEDIES[status] ?? (status >= 500 ? "Try again later." : "");
    super(`Notion answered ${status}. ${reason} ${remedy}`.trim());
    this.status = status;
    this.code = code;
  }
}

/** Notion will not give out this one object, however often it is asked. */
export function isRefusal(error: unknown): error is NotionError {
  const codes = ["object_not_found", "validation_error", "restricted_resource"];
  return error instanceof NotionError && codes.includes(error.code ?? "");
}

/** The requests of one `list`, `fetch` or `check`. Null means missing or not shared. */
export class Api {
  /**
   * Notion's clock at its latest answer. Edit times are compared with this one, since the local
   * clock may be ahead.
   */
  now = Date.now();
  readonly #client: Client;
  readonly #token: string;

  constructor(http: HttpClient, options: Options, signal: AbortSignal) {
    this.#token = options.token;
    this.#client = new Client({
      auth: options.token,
      baseUrl: options.apiUrl.replace(/(\/v1)?\/*$/, ""),
      notionVersion: NOTION_VERSION,
      retry: false,
      timeoutMs: LONGEST_TIMER_MS,
      // It logs to standard output, and only failures that it also throws.
      logger: () => {},
      fetch: async (url, { method, headers, body } = {}) => {
        const response = await http.fetch(url, { method, headers, body: body as string, signal });
        this.now = Date.parse(response.headers.get("date") ?? "") || Date.now();
        return response;
      },
    });
  }

  page(id: string): Promise<Page | null> {
    return this.#retrieve(this.#client.pages.retrieve({ page_id: id }), isFullPage);
  }

  block(id: string): Promise<Block | null> {
    return this.#retrieve(this.#client.blocks.retrieve({ block_id: id }), isFullBlock);
  }

  database(id: string): Promise<Database | null> {
    return this.#retrieve(this.#client.databases.retrieve({ database_id: id }), isFullDatabase);
  }

  dataSource(id: string): Promise<DataSource | null> {
    const request = this.#client.dataSources.retrieve({ data_source_id: id });
    return this.#retrieve(request, isFullDataSource);
  }

  async children(id: string): Promise<ChildBlock[]> {
    const { items } = await this.#all((start_cursor) =>
      this.#client.blocks.children.list({ block_id: id, page_size: PAGE_SIZE, start_cursor }),
    );
    return items;
  }

  /** Latest edits first, so that a search that is cut still holds them. */
  search(object: "page" | "data_source"): Promise<Results<SearchResult>> {
    return this.#all((start_cursor) =>
      this.#client.search({
        filter: { property: "object", value: object },
        sort: { timestamp: "last_edited_time", direction: "descending" },
        page_size: PAGE_SIZE,
        start_cursor,
      }),
    );
  }

  async sharesAnything(): Promise<boolean> {
    const { results, has_more } = await this.#explained(this.#client.search({ page_size: 1 }));
    return results.length > 0 || has_more;
  }

  /** Every row, some twice: a query that is cut starts again at its last creation time. */
  async *rows(dataSourceId: string): AsyncGenerator<SearchResult> {
    let from: string | undefined;
    while (true) {
      const { items, cut } = await this.#rowsCreatedFrom(dataSourceId, from);
      yield* items;
      if (!cut) return;
      const last = items.findLast(isFullPage)?.created_time;
      if (last === undefined || last === from) {
        throw new KbError(
          `Notion cannot list data source ${dataSourceId}: too many rows were created in the ` +
            "same minute. Split the database, or leave it out of `roots`.",
        );
      }
      from = last;
    }
  }

  #rowsCreatedFrom(id: string, from: string | undefined): Promise<Results<SearchResult>> {
    return this.#all((start_cursor) =>
      this.#client.dataSources.query({
        data_source_id: id,
        filter: from
          ? { timestamp: "created_time", created_time: { on_or_after: from } }
          : undefined,
        sorts: [{ timestamp: "created_time", direction: "ascending" }],
        page_size: PAGE_SIZE,
        start_cursor,
      }),
    );
  }

  async #all<Item>(read: (cursor?: string) => Promise<List<Item>>): Promise<Results<Item>> {
    let cut = false;
    const items = paginate(async (cursor) => {
      const list = await this.#explained(read(cursor));
      if (!Array.isArray(list.results) || (list.has_more && !list.next_cursor)) {
        throw new KbError("Notion sent a list that cannot be read to its end. Try again later.");
      }
      cut ||= list.request_status?.type === "incomplete";
      return { items: list.results, next: list.has_more ? list.next_cursor : null };
    });
    return { items: await collect(items), cut };
  }

  async #retrieve<Answer extends { id: string }, Full extends Answer>(
    request: Promise<Answer>,
    isFull: (answer: NoInfer<Answer>) => answer is Full,
  ): Promise<Full | null> {
    let answer: Answer;
    try {
      answer = await this.#explained(request);
    } catch (error) {
      if (isAbsence(error)) return null;
      throw error;
    }
    if (isFull(answer)) return answer;
    throw new KbError(`Notion gave only the id of ${answer.id}. ${REMEDIES[403]}`);
  }

  async #explained<Answer>(request: Promise<Answer>): Promise<Answer> {
    try {
      return await request;
    } catch (error) {
      if (error instanceof SyntaxError) {
        throw new KbError("Notion did not answer with JSON. Check `apiUrl` and the proxy.");
      }
      if (!isHTTPResponseError(error)) throw error;
      const code = error.name === "APIResponseError" ? error.code : undefined;
      const reason = error.message.replaceAll(this.#token, "[token]").replace(/\.?$/, ".");
      throw new NotionError(error.status, code, reason);
    }
  }
}

function isAbsence(error: unknown): boolean {
  if (!(error instanceof NotionError)) return false;
  if (error.code === "object_not_found") return true;
  // An id of another kind is a 400: "Provided ID ... is a database, not a page."
  return error.code === "validation_error" && /is an? \w+, not an? \w+/.test(error.message);
}
