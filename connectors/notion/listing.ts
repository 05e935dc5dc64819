import { isDeepStrictEqual } from "node:util";
import { isFullDataSource, isFullPage } from "@notionhq/client";
import type { Entry } from "../../src/core/document.js";
import { KbError } from "../../src/core/errors.js";
import { countExtensions } from "../../src/kit/attachments.js";
import type { Database, Page, SearchResult } from "./api.js";
import { isRefusal } from "./errors.js";
import { splitVersion } from "./files.js";
import { type PageEntries, pageEntries, type Reading } from "./page-entries.js";
import { nothingShared, retrieveRoot } from "./roots.js";
import { type Place, type Ref, Tree } from "./tree.js";
import type { Workspace } from "./workspace.js";

/**
 * How many changed pages a listing reads for subpages although search has found them. Nothing is
 * indexed until the listing ends, so a first sync must not read the whole workspace here.
 */
const LOOK_INSIDE_LIMIT = 200;

const WHY_CUT = { limit: "stopped at its limit", cursor: "refused its own cursor before its end" };

export interface ListingContext extends Pick<Reading, "keep"> {
  indexed: Entry[];
  warn(message: string): void;
}

/**
 * One pass over the workspace. Search is the only cheap way to list pages, but it trails sharing
 * and drops results, so the roots, the index, parents and the subpages of changed pages are added.
 */
export class Listing {
  readonly #workspace: Workspace;
  readonly #context: ListingContext;
  readonly #indexed = new Map<string, Entry>();
  /** By the id of their page. */
  readonly #indexedFiles = new Map<string, Entry[]>();
  /** As search has it. The workspace's own tree holds only what was asked for directly. */
  readonly #searchTree: Tree;
  /** Pages that came in bulk, from search or a query. */
  readonly #found = new Map<string, Page>();
  /** Ids to visit. It grows while it is walked. */
  readonly #candidates = new Set<string>();
  readonly #queried = new Set<string>();
  #looksLeft = LOOK_INSIDE_LIMIT;

  constructor(workspace: Workspace, context: ListingContext) {
    this.#workspace = workspace;
    this.#context = context;
    for (const entry of context.indexed) {
      const [page = "", file] = entry.id.split("/");
      if (file) this.#indexedFiles.set(page, [...(this.#indexedFiles.get(page) ?? []), entry]);
      else this.#indexed.set(page, entry);
    }
    this.#searchTree = new Tree(workspace.options.roots, context.warn);
  }

  async *entries(): AsyncGenerator<Entry> {
    const { api, options } = this.#workspace;
    await this.#search();
    const fault = await this.#addRoots();
    for (const id of [...this.#found.keys(), ...this.#indexed.keys()]) this.#candidates.add(id);

    const unread: string[] = [];
    let seesAnything = options.roots !== undefined;
    for (const id of this.#candidates) {
      const page = this.#found.get(id) ?? (await this.#retrieve(id));
      if (!page) continue;
      seesAnything = true;
      const place = await this.#locate(page);
      if (!place) continue;
      for (const ancestor of place.ancestors) {
        if (this.#searchTree.hasPage(ancestor)) this.#candidates.add(ancestor);
      }
      const { own, files } = await this.#entriesOf(page, place);
      unread.push(...splitVersion(own.version).unread);
      yield* [own, ...files];
    }
    if (fault) throw fault;
    if (unread.length > 0) {
      this.#context.warn(
        `Files of these types are not read: ${countExtensions(unread)}. ` +
          "To have one indexed, upload it as a PDF too.",
      );
    }
    if (!seesAnything && !(await api.sharesAnything())) throw nothingShared();
  }

  async #search(): Promise<void> {
    const { api } = this.#workspace;
    const pages = await api.search("page");
    for (const result of pages.items) this.#addResult(result);
    const sources = await api.search("data_source");
    const dataSources = sources.items.filter(isFullDataSource);
    for (const dataSource of dataSources) this.#searchTree.addWithDatabase(dataSource);
    const cut = pages.cut ?? sources.cut;
    if (!cut) return;

    this.#context.warn(
      `Notion's search ${WHY_CUT[cut]}, so other pages are looked for through their parents and ` +
        "read one by one. A page at the top of the workspace can be missed unless `roots` names " +
        "it. To speed this up, split the workspace between several connections.",
    );
    this.#looksLeft = Number.POSITIVE_INFINITY;
    for (const dataSource of dataSources) {
      if (await this.#searchTree.locate(api, dataSource)) await this.#addRows(dataSource.id);
    }
  }

  /** Gives the fault of a root that cannot be read, to be thrown once the others are listed. */
  async #addRoots(): Promise<KbError | undefined> {
    const { api, tree, options } = this.#workspace;
    let fault: KbError | undefined;
    for (const option of options.roots ?? []) {
      let root: Page | Database;
      try {
        root = await retrieveRoot(api, option);
      } catch (error) {
        if (!(error instanceof KbError)) throw error;
        fault ??= error;
        continue;
      }
      tree.add(root);
      this.#searchTree.add(root);
      if (!(await tree.locate(api, root))) {
        this.#context.warn(`The root ${root.id} is in the trash or archived, so it is left out.`);
      } else if (root.object === "database") {
        for (const { id } of root.data_sources) await this.#addRows(id);
      } else {
        this.#found.set(root.id, root);
        this.#candidates.add(root.id);
      }
    }
    return fault;
  }

  #addResult(result: SearchResult): void {
    if (isFullPage(result)) {
      this.#found.set(result.id, result);
      this.#searchTree.add(result);
    } else if (result.object === "page") {
      this.#candidates.add(result.id);
    }
  }

  async #addRows(dataSourceId: string): Promise<void> {
    if (this.#queried.has(dataSourceId)) return;
    this.#queried.add(dataSourceId);
    for await (const row of this.#workspace.api.rows(dataSourceId)) {
      this.#addResult(row);
      if (row.object === "page") this.#candidates.add(row.id);
    }
  }

  async #addSubpage({ object, id }: Ref): Promise<void> {
    if (object === "page") {
      this.#candidates.add(id);
      return;
    }
    try {
      const database = await this.#workspace.api.database(id);
      for (const dataSource of database?.data_sources ?? []) await this.#addRows(dataSource.id);
    } catch (error) {
      // A linked view looks like a database, but Notion refuses it: its rows lie elsewhere.
      if (!isRefusal(error)) throw error;
    }
  }

  async #retrieve(id: string): Promise<Page | null> {
    const page = await this.#workspace.api.page(id);
    if (page) this.#searchTree.add(page);
    return page;
  }

  /** Search may be out of date, so its word alone neither moves nor deletes an indexed page. */
  async #locate(page: Page): Promise<Place | null> {
    const { api, tree } = this.#workspace;
    const place = await this.#searchTree.locate(api, page);
    const indexed = this.#indexed.get(page.id);
    if (!indexed || isDeepStrictEqual(place?.ancestors, indexed.ancestors ?? [])) return place;
    return tree.locate(api, page);
  }

  async #entriesOf(page: Page, place: Place): Promise<PageEntries> {
    const stored = {
      version: this.#indexed.get(page.id)?.version,
      files: this.#indexedFiles.get(page.id) ?? [],
    };
    const entries = await pageEntries(this.#workspace, page, place, stored, {
      mayLookInside: () => !this.#found.has(page.id) || this.#looksLeft-- > 0,
      keep: this.#context.keep,
    });
    for (const subpage of entries.subpages) await this.#addSubpage(subpage);
    return entries;
  }
}
