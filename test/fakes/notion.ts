import { createHmac, randomUUID } from "node:crypto";
import { listen } from "../support/loopback.js";
import { type BlockSpec, block, property, richText } from "./notion-content.js";

type Kind = "page" | "block" | "database" | "data_source";

interface Item {
  object: Kind;
  id: string;
  parent?: string;
  /** In order. Blocks, pages and databases; data sources of a database; rows of a data source. */
  children: Set<string>;
  title: string;
  properties?: Record<string, unknown>;
  spec?: BlockSpec;
  created: number;
  edited: number;
  editor?: string;
  trashed?: boolean;
  archived?: boolean;
}

export interface PageSpec {
  title: string;
  /** A page, a block or a data source. Left out, the workspace. */
  parent?: string;
  /** One paragraph, or blocks. */
  content?: string | BlockSpec[];
  properties?: Record<string, unknown>;
  /** The id of a user. */
  editor?: string;
}

interface Fault {
  path: string;
  status: number;
  times: number;
  headers: Record<string, string>;
}

const MINUTE = 60_000;
const KINDS: Record<string, Kind> = {
  pages: "page",
  blocks: "block",
  databases: "database",
  data_sources: "data_source",
};
const CODES: Record<number, string> = {
  400: "validation_error",
  401: "unauthorized",
  403: "restricted_resource",
  404: "object_not_found",
  429: "rate_limited",
  529: "service_overload",
};

/**
 * Notion's API at its worst: short pages, edit times rounded to the minute, results that stop at a
 * limit, trashed pages that answer 200 and whose descendants do not say so, and a search that can
 * trail. Its clock stands still until `advance`, so every page is newly edited until then.
 */
export class FakeNotion {
  url = "";
  /** Set another to revoke the one in `options`. */
  token = "ntn_fake_token";
  now = Date.parse("2026-03-02T09:00:10Z");
  pageSize = 5;
  resultLimit = 10_000;
  /** Every list answers with the same cursor. */
  repeatsCursor = false;
  /** A cursor of this kind of list is refused as invalid, from so many results on. */
  expiringCursor: { path: string; after: number; times: number } | undefined;
  /** What the connection may read besides content. */
  readonly capabilities = new Set(["comments", "users"]);
  /** Names by id. */
  readonly users = new Map<string, string>();
  /** The `Authorization` header of each request for a file. */
  readonly downloads: (string | null)[] = [];
  /** These ids answer 404. Their descendants stay shared. */
  readonly unshared = new Set<string>();
  readonly missingFromSearch = new Set<string>();
  /** Search gives only the ids of these. */
  readonly partialInSearch = new Set<string>();
  readonly requests: { method: string; url: string; body?: any }[] = [];
  close = async () => {};

  readonly #items = new Map<string, Item>();
  readonly #comments = new Map<string, { on: string; words: string | object[] }>();
  readonly #uploads = new Map<string, Uint8Array>();
  #storageUrl = "";
  #faults: Fault[] = [];
  #frozenSearch: any[] | undefined;

  static async start() {
    const fake = new FakeNotion();
    const server = await listen((request) => fake.#serve(request));
    const storage = await listen((request) => fake.#download(request));
    fake.url = server.url;
    fake.#storageUrl = storage.url;
    fake.close = async () => void (await Promise.all([server.close(), storage.close()]));
    return fake;
  }

  /** A source's keys in kb.yaml, other than `type`. */
  get options() {
    return { token: this.token, apiUrl: this.url, requestsPerSecond: 10_000 };
  }

  advance(minutes = 10) {
    this.now += minutes * MINUTE;
  }

  addPage({ title, parent, content = [], properties, editor }: PageSpec) {
    const id = this.#add("page", parent, { title, properties, editor });
    this.edit(id, { content });
    return id;
  }

  /** Rows are pages whose parent is `dataSource`. */
  addDatabase(title: string, parent?: string) {
    const database = this.#add("database", parent, { title });
    return { database, dataSource: this.#add("data_source", database, { title }) };
  }

  addBlock(parent: string, spec: BlockSpec) {
    const id = this.#add("block", parent, { spec });
    for (const child of spec.children) this.addBlock(id, child);
    return id;
  }

  /** New content replaces the blocks of a page or block, and leaves its subpages. */
  edit(id: string, { content, ...changes }: Partial<Omit<PageSpec, "parent">>) {
    const item = Object.assign(this.#item(id), changes);
    this.#touch(id);
    if (content === undefined) return;
    for (const child of item.children) {
      if (this.#item(child).object === "block") this.trash(child);
    }
    const blocks = typeof content === "string" ? [block("paragraph", content)] : content;
    for (const spec of blocks) this.addBlock(id, spec);
  }

  /** Gives what a file block or a files property holds. Another host serves the file. */
  upload(name: string, content: string | Uint8Array) {
    const path = `/${randomUUID()}/${encodeURIComponent(name)}`;
    this.#uploads.set(path, Buffer.from(content));
    return { name, type: "file", file: { url: `${this.#storageUrl}${path}?signed=TIME` } };
  }

  /** On a page or a block. No edit time moves. */
  comment(on: string, words: string | object[]) {
    const id = randomUUID();
    this.#comments.set(id, { on, words });
    return id;
  }

  resolve(comment: string) {
    this.#comments.delete(comment);
  }

  /** As after a change of the database's schema: the row's edit time stays. */
  relabel(id: string, properties: Record<string, unknown>) {
    this.#item(id).properties = properties;
  }

  move(id: string, parent?: string) {
    const item = this.#item(id);
    if (item.parent) this.#item(item.parent).children.delete(id);
    if (parent) this.#item(parent).children.add(id);
    item.parent = parent;
  }

  trash(id: string, trashed = true) {
    this.#item(id).trashed = trashed;
  }

  archive(id: string) {
    this.#item(id).archived = true;
  }

  /** From now on search answers as it would have now. */
  freezeSearch() {
    this.#frozenSearch = this.#searchable();
  }

  /** Requests whose path contains `path` get this status. */
  fail(path: string, status: number, { times = Number.POSITIVE_INFINITY, retryAfter = "0" } = {}) {
    const waits = status === 429 || status === 529;
    this.#faults.push({ path, status, times, headers: waits ? { "retry-after": retryAfter } : {} });
  }

  recover() {
    this.#faults = [];
  }

  #item(id: string) {
    return this.#items.get(id)!;
  }

  #add(object: Kind, parent: string | undefined, fields: Partial<Item>) {
    const id = randomUUID();
    const times = { created: this.now, edited: this.now };
    this.#items.set(id, { object, id, children: new Set(), title: "", ...times, ...fields });
    this.move(id, parent);
    this.#touch(parent);
    return id;
  }

  #touch(id: string | undefined) {
    if (!id) return;
    const item = this.#item(id);
    item.edited = this.now;
    if (item.object === "block") this.#touch(item.parent);
  }

  async #serve(request: Request) {
    const sent = await request.text();
    const body = sent ? JSON.parse(sent) : undefined;
    this.requests.push({ method: request.method, url: request.url, body });
    const answer = this.#answer(request, body);
    const signed = (await answer.text()).replaceAll("?signed=TIME", `?signed=${this.now}`);
    const response = new Response(signed, answer);
    response.headers.set("date", new Date(this.now).toUTCString());
    return response;
  }

  /** A file's address is good for an hour. */
  #download({ url, headers }: Request) {
    const { pathname, searchParams } = new URL(url);
    this.downloads.push(headers.get("authorization"));
    const isFresh = this.now - Number(searchParams.get("signed")) < 60 * MINUTE;
    return isFresh ? new Response(this.#uploads.get(pathname)) : new Response("", { status: 403 });
  }

  #answer({ method, url, headers }: Request, body: any) {
    const { pathname, searchParams } = new URL(url);
    const [, version, collection = "", id = "", action] = pathname.split("/");
    if (version !== "v1") return new Response("Not Found", { status: 404 });
    if (headers.get("authorization") !== `Bearer ${this.token}`) {
      return error(401, "API token is invalid.");
    }
    if (headers.get("notion-version") !== "2026-03-11") return error(400, "Wrong Notion-Version.");
    const fault = this.#faults.find(({ path, times }) => times > 0 && pathname.includes(path));
    if (fault) {
      fault.times--;
      return error(fault.status, "This request failed.", fault.headers);
    }

    const paging = body ?? Object.fromEntries(searchParams);
    if (Number(paging.page_size) > 100) return error(400, "page_size should be ≤ 100.");
    const expiring = this.expiringCursor;
    const offset = Number(paging.start_cursor?.slice(-12) ?? -1);
    if (expiring && pathname.includes(expiring.path) && offset >= expiring.after) {
      if (expiring.times-- > 0) {
        return error(400, `The start_cursor provided is invalid: ${paging.start_cursor}`);
      }
    }
    if (method === "POST" && collection === "search") return this.#search(paging);
    if (["comments", "users"].includes(collection) && !this.capabilities.has(collection)) {
      return error(403, "Insufficient permissions for this endpoint.");
    }
    if (collection === "comments") return this.#list(this.#commentsOn(paging.block_id), paging);
    if (collection === "users") {
      const name = this.users.get(id);
      return name ? Response.json({ object: "user", id, name }) : error(404, "No such user.");
    }
    if (!/^[0-9a-f-]{36}$/.test(id)) return error(400, "path.id should be a valid uuid.");
    const item = this.#items.get(id);
    const kind = KINDS[collection];
    if (!item || this.unshared.has(id)) return error(404, `Could not find ${kind} with ID: ${id}.`);
    if (action === "children") return this.#list(this.#children(item, this.#asBlock), paging);
    if (kind === "block") return Response.json(this.#asBlock(item));
    if (item.object === "data_source" && kind !== item.object) return error(404, "Not found.");
    if (kind !== item.object) {
      return error(400, `Provided ID ${id} is a ${item.object}, not a ${kind}.`);
    }
    return action === "query" ? this.#query(item, paging) : Response.json(this.#asObject(item));
  }

  #searchable() {
    return [...this.#items.values()]
      .filter(({ object }) => object === "page" || object === "data_source")
      .filter(({ id, trashed }) => !trashed && !this.unshared.has(id))
      .sort((a, b) => b.edited - a.edited)
      .map(this.#asObject);
  }

  #search(request: any) {
    const results = (this.#frozenSearch ?? this.#searchable())
      .filter(({ object }) => !request.filter || request.filter.value === object)
      .filter(({ id }) => !this.missingFromSearch.has(id))
      .map((one) => (this.partialInSearch.has(one.id) ? { object: one.object, id: one.id } : one));
    if (request.sort?.direction === "ascending") results.reverse();
    // Results shift between pages, so one may come twice.
    if (results.length > this.pageSize) results.splice(this.pageSize, 0, results[0]);
    return this.#list(results, request, this.resultLimit);
  }

  #commentsOn(id: string) {
    return [...this.#comments]
      .filter(([, { on }]) => on === id)
      .map(([id, { words }]) => ({ object: "comment", id, rich_text: richText(words) }));
  }

  #query(dataSource: Item, request: any) {
    const from = request.filter?.created_time?.on_or_after ?? "";
    const rows = this.#children(dataSource, this.#asObject).filter(
      (row) => !row.is_archived && row.created_time >= from,
    );
    return this.#list(rows, request, this.resultLimit);
  }

  #list(all: unknown[], paging: any, limit = Number.POSITIVE_INFINITY) {
    const start = Number(paging.start_cursor?.slice(-12) ?? 0);
    const end = Math.min(start + Math.min(Number(paging.page_size ?? 100), this.pageSize), limit);
    const has_more = this.repeatsCursor || end < Math.min(all.length, limit);
    const status = { type: "incomplete", incomplete_reason: "query_result_limit_reached" };
    return Response.json({
      object: "list",
      results: all.slice(start, end),
      has_more,
      next_cursor: has_more ? cursorAt(this.repeatsCursor ? 1 : end) : null,
      ...(!has_more && all.length > limit && { request_status: status }),
    });
  }

  #children(item: Item, render: (child: Item) => any) {
    return [...item.children]
      .map((id) => this.#item(id))
      .filter(({ trashed }) => !trashed)
      .map(render);
  }

  #parentOf({ parent }: Item) {
    if (!parent) return { type: "workspace", workspace: true };
    const { object, parent: database_id } = this.#item(parent);
    const type = `${object}_id`;
    return { type, [type]: parent, ...(object === "data_source" && { database_id }) };
  }

  #common(item: Item) {
    return {
      object: item.object,
      id: item.id,
      parent: this.#parentOf(item),
      created_time: toMinute(item.created),
      last_edited_time: toMinute(item.edited),
      ...(item.editor && { last_edited_by: { object: "user", id: item.editor } }),
      in_trash: item.trashed ?? false,
    };
  }

  readonly #asBlock = (item: Item) => {
    const { type, content } = item.spec ?? block(`child_${item.object}`, { title: item.title });
    const has_children = item.children.size > 0;
    return { ...this.#common(item), object: "block", type, [type]: content, has_children };
  };

  readonly #asObject = (item: Item): any => {
    const slug = item.title.replace(/\W+/g, "-");
    const url = `https://app.notion.com/p/${slug}-${item.id.replaceAll("-", "")}`;
    const common = { ...this.#common(item), url };
    const title = richText(item.title);
    if (item.object === "database") {
      const data_sources = [...item.children].map((id) => ({ id, name: item.title }));
      return { ...common, title, data_sources };
    }
    if (item.object === "data_source") {
      const database_parent = this.#parentOf(this.#item(item.parent!));
      return { ...common, title, properties: {}, database_parent };
    }
    const titleKey = item.properties ? "Name" : "title";
    const properties = { ...item.properties, [titleKey]: property("title", title) };
    return { ...common, is_archived: item.archived ?? false, properties };
  };
}

/** The body and headers of a delivery, for `fetch` or `new Request`. */
export function notionDelivery(secret: string, payload: string | object) {
  const body = typeof payload === "string" ? payload : JSON.stringify(payload);
  const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
  const headers = { "content-type": "application/json", "x-notion-signature": signature };
  return { method: "POST", headers, body };
}

export function notionEvent(type: string, id: string) {
  return { id: randomUUID(), type, entity: { id, type: type.split(".")[0] }, attempt_number: 1 };
}

function cursorAt(offset: number) {
  return `c0000000-0000-4000-8000-${String(offset).padStart(12, "0")}`;
}

function toMinute(time: number) {
  return new Date(time - (time % MINUTE)).toISOString();
}

function error(status: number, message: string, headers = {}) {
  const code = CODES[status] ?? "internal_server_error";
  return Response.json({ object: "error", status, code, message }, { status, headers });
}
