import { isDeepStrictEqual } from "node:util";
import { isFullDataSource, isFullPage } from "@notionhq/client";
import type { Entry } from "../../src/core/document.js";
import { KbError } from "../../src/core/errors.js";
import { isRefusal, type Page, type SearchResult } from "./api.js";
import { type Body, readBody, type Workspace } from "./body.js";
import { nothingShared, retrieveRoot } from "./roots.js";
import { type Place, type Ref, Tree } from "./tree.js";
import { type Versions, versionOf, versionsOf } from "./version.js";

/**
 * How many changed pages a listing reads for subpages although search has found them. Nothing is
 * indexed until the listing ends, so a first sync must not read the whole workspace here.
 */
const LOOK_INSIDE_LIMIT = 200;

export interface ListingContext {
  indexed: Entry[];
  warn(message: string): void;
  /** Takes a body that had to be read, so that `fetch` need not read it again. */
  keep(page: Page, versions: Versions, body: Body): void;
}

/**
 * One pass over the workspace. Search is the only cheap way to list pages, but it trails sharing
 * and drops results, so the roots, the index, parents and the subpages of changed pages are added.
 */
export class Listing {
  readonly #workspace: Workspace;
  readonly #context: ListingContext;
  readonly #indexed: Map<string, Entry>;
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
    this.#indexed = new Map(context.indexed.map((entry) => [entry.id, entry]));
    this.#searchTree = new Tree(workspace.roots, context.warn);
  }

  async *entries(): AsyncGenerator<Entry> {
    const { api, roots } = this.#workspace;
    await this.#search();
    await this.#addRoots();
    for (const id of [...this.#found.keys(), ...this.#indexed.keys()]) this.#candidates.add(id);

    let seesAnything = roots !== undefined;
    for (const id of this.#candidates) {
      const page = this.#found.get(id) ?? (await this.#retrieve(id));
      if (!page) continue;
      seesAnything = true;
      const place = await this.#locate(page);
      if (!place) continue;
      for (const ancestor of place.ancestors) {
        if (this.#searchTree.hasPage(ancestor)) this.#candidates.add(ancestor);
      }
      yield { id, version: await this.#version(page, place), ...place };
    }
    if (!seesAnything && !(await api.sharesAnything())) throw nothingShared();
  }

  async #search(): Promise<void> {
    const { api } = this.#workspace;
    const pages = await api.search("page");
    for (const result of pages.items) this.#addResult(result);
    const dataSources = (await api.search("data_source")).items.filter(isFullDataSource);
    for (const dataSource of dataSources) this.#searchTree.addWithDatabase(dataSource);
    if (!pages.cut) return;

    this.#context.warn(
      "Notion's search stopped at its limit, so older pages are looked for through their parents " +
        "and read one by one. To speed this up, split the workspace between several connections.",
    );
    this.#looksLeft = Number.POSITIVE_INFINITY;
    for (const dataSource of dataSources) {
      if (await this.#searchTree.locate(api, dataSource)) await this.#addRows(dataSource.id);
    }
  }

  async #addRoots(): Promise<void> {
    const { api, tree, roots = [] } = this.#workspace;
    for (const option of roots) {
      const root = await retrieveRoot(api, option);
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

  async #version(page: Page, { access }: Place): Promise<string> {
    const versions = versionsOf(this.#workspace, page, access);
    if (!versions.recent) {
      const stored = this.#indexed.get(page.id)?.version;
      if (stored === versions.own || stored === versions.borrowing) return stored;
      if (this.#found.has(page.id) && this.#looksLeft-- <= 0) return versions.own;
    }
    let body: Body;
    try {
      body = await readBody(this.#workspace, page, access);
    } catch (error) {
      if (!(error instanceof KbError)) throw error;
      // No stored version equals this one, so `fetch` tries again and reports the page by itself.
      return `${versions.own}/unread`;
    }
    this.#context.keep(page, versions, body);
    for (const subpage of body.subpages) await this.#addSubpage(subpage);
    return versionOf(versions, body);
  }
}
