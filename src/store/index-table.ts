import PQueue from "p-queue";
import type { Recipe } from "../core/recipe.js";
import { lance, rowsOf, type Table } from "./lance.js";
import { hasAny, is, isIn } from "./predicate.js";
import {
  DOCUMENT_COLUMNS,
  type IndexedDocument,
  type Row,
  ruleHash,
  type StoredDocument,
  type StoredEntry,
  tableSchema,
  toArrow,
  toRows,
  toStoredDocument,
} from "./rows.js";
import type { IndexName } from "./state.js";
import type { Store } from "./store.js";
import { compact, type Upkeep, upkeep } from "./upkeep.js";

export type PendingPassage = Required<Pick<Row, "key" | "source" | "hash" | "indexed">>;

const HEADS = "kind != 'passage'";

/** The writer's side of one index. Each method is at most one commit, and they run in turn. */
export class IndexTable {
  readonly name: string;
  readonly recipe: Recipe;
  readonly #store: Store;
  readonly #table: Table;
  readonly #turns = new PQueue({ concurrency: 1 });

  private constructor(store: Store, table: Table, recipe: Recipe) {
    this.name = table.name;
    this.recipe = recipe;
    this.#store = store;
    this.#table = table;
  }

  static async open(store: Store, { table, recipe }: IndexName): Promise<IndexTable> {
    return new IndexTable(store, await (await store.connection()).openTable(table), recipe);
  }

  static async create(store: Store, recipe: Recipe): Promise<IndexTable> {
    const name = `index_${Date.now().toString(36)}`;
    const schema = tableSchema(recipe.embedding.dimensions);
    const table = await (await store.connection()).createEmptyTable(name, schema);
    for (const column of ["terms", "document_terms"]) {
      // The terms arrive analysed: see text/terms.ts.
      const config = lance.Index.fts({
        baseTokenizer: "whitespace",
        lowercase: false,
        stem: false,
        removeStopWords: false,
        asciiFolding: false,
        maxTokenLength: 1024,
        withPosition: false,
      });
      await table.createIndex(column, { config });
    }
    return new IndexTable(store, table, recipe);
  }

  /** The stored entries by document name: of one source, of the named documents, or all. */
  entries(only: { source?: string; documents?: string[] } = {}): Promise<Map<string, StoredEntry>> {
    return this.#inTurn(async (table) => {
      const query = table.query().where(HEADS).select(["document", "entry"]);
      if (only.source !== undefined) query.where(is("source", only.source));
      if (only.documents) query.where(isIn("document", only.documents));
      const rows = await rowsOf<Row>(query);
      return new Map(rows.map(({ document, entry }) => [document, JSON.parse(entry as string)]));
    });
  }

  /** The ids of the documents that lie under any of these. */
  descendants(source: string, ids: string[]): Promise<string[]> {
    return this.#inTurn(async (table) => {
      if (ids.length === 0) return [];
      const query = table.query().where(is("source", source)).where(hasAny("ancestors", ids));
      const rows = await rowsOf<Row>(query.select(["document"]));
      return rows.map(({ document }) => document.slice(source.length + 1));
    });
  }

  documents(names: string[]): Promise<StoredDocument[]> {
    return this.#inTurn(async (table) => {
      const query = table.query().where(HEADS).where(isIn("document", names));
      return (await rowsOf<Row>(query.select(DOCUMENT_COLUMNS))).map(toStoredDocument);
    });
  }

  /** Text that has a vector anywhere in the index keeps it, so an edit or a rename costs little. */
  replace(documents: IndexedDocument[]): Promise<void> {
    return this.#inTurn(async (table) => {
      if (documents.length === 0) return;
      const hashes = new Set(documents.flatMap(({ passages }) => passages.map(({ hash }) => hash)));
      const query = table.query().where(is("vector_state", "done")).where(isIn("hash", hashes));
      const known = await rowsOf<Required<Row>>(query.select(["hash", "vector"]));
      const vectors = new Map(known.map(({ hash, vector }) => [hash, vector]));
      const rows = this.#arrow(documents.flatMap((document) => toRows(document, vectors)));
      const names = documents.map(({ document }) => document);
      const where = isIn("document", names);
      // A merge joins with the whole table, which new documents have no need of.
      if ((await table.countRows(where)) === 0) await table.add(rows);
      else
        await table
          .mergeInsert("key")
          .whenMatchedUpdateAll()
          .whenNotMatchedInsertAll()
          .whenNotMatchedBySourceDelete({ where })
          .execute(rows);
    });
  }

  remove(names: string[]): Promise<void> {
    return this.#inTurn(async (table) => {
      if (names.length > 0) await table.delete(isIn("document", names));
    });
  }

  /** New entries, and so new rules, for documents whose text stays. */
  relabel(entries: Map<string, StoredEntry>): Promise<void> {
    return this.#inTurn(async (table) => {
      if (entries.size === 0) return;
      const query = table.query().where(isIn("document", entries.keys()));
      const stored = await rowsOf<Row>(query.select(["key", "kind", "document"]));
      const rows = stored.map(({ key, kind, document }) => {
        const entry = entries.get(document) as StoredEntry;
        const row = { key, rule: ruleHash(entry.rule), ancestors: [] };
        if (kind === "passage") return row;
        return { ...row, entry: JSON.stringify(entry), ancestors: entry.ancestors ?? [] };
      });
      await this.#update(rows, ["key", "rule", "entry", "ancestors"]);
    });
  }

  pending(limit: number): Promise<PendingPassage[]> {
    return this.#inTurn((table) => {
      const query = table.query().where(is("vector_state", "pending")).limit(limit);
      return rowsOf(query.select(["key", "source", "hash", "indexed"]));
    });
  }

  countPending(): Promise<number> {
    return this.#inTurn((table) => table.countRows(is("vector_state", "pending")));
  }

  /** Vectors by row key. A row that has been replaced meanwhile is passed over. */
  setVectors(vectors: Map<string, Float32Array>): Promise<void> {
    const rows = [...vectors].map(([key, vector]) => ({
      key,
      vector,
      vector_state: "done" as const,
    }));
    return this.#inTurn(() => this.#update(rows, ["key", "vector_state", "vector"]));
  }

  /** Compacts, brings the indexes up to date and removes old versions, if that is due. */
  tidy(occasion: Upkeep): Promise<void> {
    return this.#inTurn((table) => upkeep(table, occasion));
  }

  /** Compacts now, and keeps no version older than `graceMs`. */
  compact(graceMs: number): Promise<void> {
    return this.#inTurn((table) => compact(table, graceMs));
  }

  close(): void {
    this.#table.close();
  }

  async #update(rows: Partial<Row>[], columns: string[]): Promise<void> {
    if (rows.length === 0) return;
    await this.#table.mergeInsert("key").whenMatchedUpdateAll().execute(this.#arrow(rows, columns));
  }

  #arrow(rows: Partial<Row>[], columns?: string[]): ReturnType<typeof toArrow> {
    const { fields } = tableSchema(this.recipe.embedding.dimensions);
    return toArrow(
      rows,
      fields.filter(({ name }) => columns?.includes(name) ?? true),
    );
  }

  #inTurn<Result>(work: (table: Table) => Promise<Result>): Promise<Result> {
    return this.#turns
      .add(() => work(this.#table))
      .catch((error) => {
        throw this.#store.fault("write to", error);
      });
  }
}
