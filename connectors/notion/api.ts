import {
  type BlockObjectResponse,
  Client,
  type CommentObjectResponse,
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
import type { HttpClient } from "../../src/system/http.js";
import { isAbsence, lacksCapability, NotionError, REMEDIES } from "./errors.js";
import { invalidCursor, type Results, readList, readWholeList } from "./lists.js";
import type { Options } from "./options.js";

export type Page = PageObjectResponse;
export type Block = BlockObjectResponse;
export type Comment = CommentObjectResponse;
export type Database = DatabaseObjectResponse;
export type DataSource = DataSourceObjectResponse;
export type SearchResult = SearchResponse["results"][number];
export type ChildBlock = ListBlockChildrenResponse["results"][number];

/** From 2026-12-01 on, searches and queries leave out every property but the title. */
const NOTION_VERSION = "2026-03-11";
const PAGE_SIZE = 100;
/** The client's timeout cannot be turned off, and would count the wait for a Retry-After. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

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

  children(id: string): Promise<ChildBlock[]> {
    const { children } = this.#client.blocks;
    return readWholeList((start_cursor) =>
      this.#explained(children.list({ block_id: id, page_size: PAGE_SIZE, start_cursor })),
    );
  }

  /** Those of a page or block that are not resolved, oldest first. */
  async comments(id: string): Promise<Comment[]> {
    const { comments } = this.#client;
    try {
      return await readWholeList((start_cursor) =>
        this.#explained(comments.list({ block_id: id, page_size: PAGE_SIZE, start_cursor })),
      );
    } catch (error) {
      if (!lacksCapability(error)) throw error;
      throw new KbError(
        'Notion answered 403 for comments. Give the connection the "Read comments" capability, ' +
          "or set `comments: false`.",
      );
    }
  }

  /** Null for somebody who is no member of the workspace. */
  async userName(id: string): Promise<string | null> {
    try {
      return (await this.#explained(this.#client.users.retrieve({ user_id: id }))).name;
    } catch (error) {
      if (isAbsence(error)) return null;
      throw error;
    }
  }

  /**
   * Latest edits first, so that a search that is cut still holds them. A cursor can expire with
   * time or with depth, so the second try starts from the other end.
   */
  async search(object: "page" | "data_source"): Promise<Results<SearchResult>> {
    const search = (direction: "descending" | "ascending"): Promise<Results<SearchResult>> =>
      readList((start_cursor) =>
        this.#explained(
          this.#client.search({
            filter: { property: "object", value: object },
            sort: { timestamp: "last_edited_time", direction },
            page_size: PAGE_SIZE,
            start_cursor,
          }),
        ),
      );
    const latest = await search("descending");
    if (latest.cut !== "cursor") return latest;
    const earliest = await search("ascending");
    return { ...earliest, items: [...latest.items, ...earliest.items] };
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
        if (cut === "cursor") throw invalidCursor();
        throw new KbError(
          `Notion cannot list data source ${dataSourceId}: too many rows were created in the ` +
            "same minute. Split the database, or leave it out of `roots`.",
        );
      }
      from = last;
    }
  }

  #rowsCreatedFrom(id: string, from: string | undefined): Promise<Results<SearchResult>> {
    return readList((start_cursor) =>
      this.#explained(
        this.#client.dataSources.query({
          data_source_id: id,
          filter: from
            ? { timestamp: "created_time", created_time: { on_or_after: from } }
            : undefined,
          sorts: [{ timestamp: "created_time", direction: "ascending" }],
          page_size: PAGE_SIZE,
          start_cursor,
        }),
      ),
    );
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
