import { KbError } from "../../src/core/errors.js";
import { HttpError } from "../../src/system/http.js";
import type { Api, Query } from "./api.js";
import type { Attachment, Comment, Edition, Page, Ref, Space, TreeNode } from "./edition.js";
import { labelNames, nodeOf, RESTRICTION_EXPANSIONS, search, type V1Content } from "./v1.js";

const CONTENT = "/rest/api/content";
const SCAN = `${CONTENT}/scan`;
const LIMIT = 200;
const PAGE_TYPES = ["page", "blogpost"];
const PAGE_EXPANSIONS = ["version", "ancestors", "metadata.labels"];

export class DataCenter implements Edition {
  readonly #api: Api;

  constructor(api: Api) {
    this.#api = api;
  }

  async spaces({ keys, ref }: { keys?: string[]; ref?: string }): Promise<Space[]> {
    const query = { spaceKey: keys ?? ref, status: keys ? undefined : "current", limit: LIMIT };
    type Row = { key: string; name?: string; status?: string };
    const rows = await this.#api.all<Row>("/rest/api/space", query);
    return rows.map(({ key, name = key, status = "current" }) => ({
      ref: key,
      key,
      name,
      current: status.toLowerCase() === "current",
    }));
  }

  async contents(
    space: Space,
    restrictions: boolean,
  ): Promise<{ pages: Page[]; others: TreeNode[] }> {
    const expand = [...PAGE_EXPANSIONS, ...(restrictions ? RESTRICTION_EXPANSIONS : [])].join(",");
    const query = { spaceKey: space.key, expand, limit: LIMIT };
    const rows = [
      ...(await this.#needingScan(this.#scan(query, "page"))),
      ...(await this.#blogPosts(query)),
    ];
    return { pages: rows.map((row) => this.#pageOf(row, space.ref)), others: [] };
  }

  async checkRelease(space: Space): Promise<void> {
    // The release is asked for so that a report of a mismatch names it. The scan is the test.
    const about = await this.#api.unlessRefused(
      this.#api.find<{ version?: string }>("/rest/api/server-information"),
      "The site's release is not known.",
    );
    await this.#needingScan(this.#api.get(SCAN, { spaceKey: space.key, limit: 1 }), about?.version);
  }

  async page(id: string, wanted: { body: boolean }): Promise<Page | undefined> {
    if (!/^\d+$/.test(id)) return undefined;
    const expand = [...PAGE_EXPANSIONS, "space", ...(wanted.body ? ["body.storage"] : [])];
    const row = await this.#api.find<V1Content>(`${CONTENT}/${id}`, { expand: expand.join(",") });
    if (!row || !PAGE_TYPES.includes(row.type)) return undefined;
    if (!row.space) throw incomplete(row, "space");
    const above = row.ancestors?.map((one, n, all) => nodeOf(this.#api, one, all[n - 1]));
    return { ...this.#pageOf(row, row.space.key), above };
  }

  node({ id }: Ref): Promise<TreeNode | undefined> {
    return this.page(id, { body: false });
  }

  async attachments(spaces: Space[]): Promise<Attachment[]> {
    const rows: V1Content[][] = [];
    for (const space of spaces) {
      rows.push(await search(this.#api, space, "attachment", ["version", "container"]));
    }
    return rows.flat().flatMap((row) => attachmentOf(row) ?? []);
  }

  async attachment(id: string): Promise<Attachment | undefined> {
    const row = await this.#api.find<V1Content>(`${CONTENT}/${id}`, {
      expand: "version,container",
    });
    // The server takes an id with or without "att", but a document has only one name.
    return row?.id === id ? attachmentOf(row) : undefined;
  }

  async comments(page: Page): Promise<Comment[]> {
    const query = { depth: "all", expand: "body.storage,version", limit: LIMIT };
    const rows = await this.#api.all<V1Content>(`${CONTENT}/${page.id}/child/comment`, query);
    return [...new Map(rows.map((row) => [row.id, row])).values()].map(({ id, version, body }) => ({
      id,
      version: version.number,
      body: body?.storage?.value ?? "",
    }));
  }

  #scan(query: Query, type: string): Promise<V1Content[]> {
    return this.#api.all<V1Content>(SCAN, { ...query, type });
  }

  /** Before 8.3 a scan ignores `type`, and only the slower listing has blog posts. */
  async #blogPosts(query: Query): Promise<V1Content[]> {
    const rows = await this.#scan(query, "blogpost");
    if (rows.every(({ type }) => type === "blogpost")) return rows;
    return this.#api.all<V1Content>(CONTENT, { ...query, type: "blogpost" });
  }

  async #needingScan<Value>(reading: Promise<Value>, release?: string): Promise<Value> {
    try {
      return await reading;
    } catch (error) {
      if (!(error instanceof HttpError && error.status === 404)) throw error;
      await this.#api.requireSignIn();
      throw new KbError(
        `${this.#api.site.url}${SCAN} answered 404. Pages are listed with it, which needs ` +
          `Data Center 7.18 or later${release ? `, and this site runs ${release}` : ""}. ` +
          "Upgrade Confluence, or index an HTML export of the space.",
      );
    }
  }

  #pageOf(row: V1Content, spaceRef: string): Page {
    // Taken for a root, the page would shed the restrictions above it.
    if (row.type === "page" && !row.ancestors) throw incomplete(row, "ancestors");
    return {
      ...nodeOf(this.#api, row),
      spaceRef,
      version: row.version.number,
      updatedAt: row.version.when,
      editor: { name: row.version.by?.displayName },
      webui: row._links.webui,
      labels: labelNames(row.metadata?.labels?.results),
      body: row.body?.storage?.value,
    };
  }
}

function incomplete(row: V1Content, part: string): KbError {
  return new KbError(
    `Confluence sent page ${row.id} without its ${part}. Check that no proxy drops "expand" from queries.`,
  );
}

function attachmentOf(row: V1Content): Attachment | undefined {
  const { type, container, _links } = row;
  if (type !== "attachment" || !container || !_links.download) return undefined;
  return {
    id: row.id,
    status: row.status,
    title: row.title,
    version: row.version.number,
    updatedAt: row.version.when,
    editor: { name: row.version.by?.displayName },
    webui: _links.webui ?? _links.download,
    page: { id: String(container.id), type: container.type ?? "page" },
    bytes: row.extensions?.fileSize ?? 0,
    downloadPath: _links.download,
  };
}
