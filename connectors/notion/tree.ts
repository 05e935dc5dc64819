import type { Access } from "../../src/core/access.js";
import { KbError } from "../../src/core/errors.js";
import type { Api, Block, Database, DataSource, Page } from "./api.js";
import { isRefusal } from "./errors.js";
import type { Root } from "./options.js";
import { titleOf } from "./properties.js";
import { oneLine, plainText } from "./rich-text.js";

type NotionObject = Page | Block | Database | DataSource;

export interface Ref {
  object: NotionObject["object"];
  id: string;
}

export interface Place {
  /** Pages, databases, data sources and blocks, topmost first. */
  ancestors: string[];
  /** A title for each. It is empty for what has none, and for what lies above the roots. */
  path: string[];
  access: Access;
}

interface Node {
  parent: Ref | undefined;
  removed: boolean;
  title?: string;
}

/** Where things are in the workspace. Each is asked for once, so a tree goes out of date. */
export class Tree {
  readonly #roots: Root[] | undefined;
  readonly #warn: (message: string) => void;
  /** Null for what the connection cannot read. */
  readonly #nodes = new Map<string, Node | null>();

  constructor(roots: Root[] | undefined, warn: (message: string) => void) {
    this.#roots = roots;
    this.#warn = warn;
  }

  add(object: NotionObject): void {
    this.#nodes.set(keyOf(object), nodeOf(object));
  }

  /** Saves the request for a data source's database, whose parent it repeats. */
  addWithDatabase(dataSource: DataSource): void {
    this.add(dataSource);
    if (dataSource.parent.type !== "database_id" || !dataSource.database_parent) return;
    const database: Ref = { object: "database", id: dataSource.parent.database_id };
    this.#nodes.set(keyOf(database), { parent: refOf(dataSource.database_parent), removed: false });
  }

  /** Null if it is unreadable, outside the roots, or in or below something trashed or archived. */
  async locate(api: Api, start: Ref): Promise<Place | null> {
    const path: string[] = [];
    const titles: string[] = [];
    let ref: Ref | undefined = start;
    while (ref) {
      if (path.includes(ref.id)) {
        throw new KbError(`Notion says that ${ref.id} lies inside itself. Try again later.`);
      }
      path.unshift(ref.id);
      const node: Node | null = await this.#node(api, ref);
      // An unreadable ancestor is no fault: sharing starts below it.
      if (node ? node.removed : ref === start) return null;
      titles.unshift(node?.title ?? "");
      ref = node?.parent;
    }
    const roots = path.flatMap((id) => this.#roots?.filter(({ page }) => page === id) ?? []);
    if (this.#roots && roots.length === 0) return null;
    const top = roots[0] ? path.indexOf(roots[0].page) : 0;
    return {
      ancestors: path.slice(0, -1),
      path: titles.slice(0, -1).fill("", 0, top),
      access: roots.flatMap(({ readers }) => (readers ? [readers] : [])),
    };
  }

  /** Whether `id` is a readable page that this tree has met. */
  hasPage(id: string): boolean {
    return Boolean(this.#nodes.get(keyOf({ object: "page", id })));
  }

  async title(api: Api, pageId: string): Promise<string | undefined> {
    return (await this.#node(api, { object: "page", id: pageId }))?.title;
  }

  async #node(api: Api, ref: Ref): Promise<Node | null> {
    const known = this.#nodes.get(keyOf(ref));
    if (known !== undefined) return known;
    const object = await this.#retrieve(api, ref);
    const node = object && nodeOf(object);
    this.#nodes.set(keyOf(ref), node);
    return node;
  }

  async #retrieve(api: Api, { object, id }: Ref): Promise<NotionObject | null> {
    if (object === "page") return api.page(id);
    try {
      return await (object === "data_source" ? api.dataSource(id) : api[object](id));
    } catch (error) {
      // The API does not support every kind of block and database.
      if (!isRefusal(error) || error.status !== 400) throw error;
      if (this.#roots) {
        this.#warn(`What lies in ${object} ${id} cannot be traced to a root. ${error.message}`);
      }
      return null;
    }
  }
}

function keyOf({ object, id }: Ref): string {
  return `${object}/${id}`;
}

function nodeOf(object: NotionObject): Node {
  const node = { parent: refOf(object.parent), removed: object.in_trash };
  // A database is named through its data source, which search gives in bulk.
  if (object.object === "data_source") return { ...node, title: oneLine(plainText(object.title)) };
  if (object.object !== "page") return node;
  return { ...node, removed: object.in_trash || object.is_archived, title: titleOf(object) };
}

function refOf(parent: NotionObject["parent"]): Ref | undefined {
  switch (parent.type) {
    case "page_id":
      return { object: "page", id: parent.page_id };
    case "block_id":
      return { object: "block", id: parent.block_id };
    case "database_id":
      return { object: "database", id: parent.database_id };
    case "data_source_id":
      return { object: "data_source", id: parent.data_source_id };
    default:
      return undefined;
  }
}
