import { Field, Schema, Utf8 } from "apache-arrow";
import PQueue from "p-queue";
import type { Directory } from "../core/access.js";
import { KbError } from "../core/errors.js";
import type { Recipe } from "../core/recipe.js";
import { IndexTable } from "./index-table.js";
import type { Table } from "./lance.js";
import { tryLease } from "./lease.js";
import { type Holder, tryFolderLock } from "./lock.js";
import { isIn } from "./predicate.js";
import { FORMAT_VERSION, type IndexName, type SourceState, type State } from "./state.js";
import { STATE_TABLE, type Store } from "./store.js";
import { compact } from "./upkeep.js";

const STATE_SCHEMA = new Schema([new Field("key", new Utf8()), new Field("value", new Utf8())]);
const STATE_COMMITS_PER_COMPACTION = 8;

/** The store in the hands of the one process that holds its lock. */
export class Writer {
  /** Kept up to date as it is written. */
  readonly state: State;
  readonly release: () => Promise<void>;
  readonly #store: Store;
  readonly #turns = new PQueue({ concurrency: 1 });
  #stateTable: Table | undefined;

  private constructor(store: Store, state: State, release: () => Promise<void>) {
    this.#store = store;
    this.state = state;
    this.release = release;
  }

  static async tryOpen(
    store: Store,
    onLost: (error: KbError) => void,
  ): Promise<Writer | { heldBy: Holder | undefined }> {
    const locking = store.isRemote
      ? tryLease(store, onLost)
      : tryFolderLock(store.location.store, onLost);
    const attempt = await locking.catch((error) => {
      throw store.fault("write to", error);
    });
    if ("heldBy" in attempt) return attempt;
    try {
      return new Writer(store, structuredClone(await store.state()), attempt.release);
    } catch (error) {
      await attempt.release();
      throw error;
    }
  }

  openIndex(name: IndexName): Promise<IndexTable> {
    return this.#inTurn(() => IndexTable.open(this.#store, name));
  }

  /** An empty index: the active one if there is none yet, otherwise the next. */
  async createIndex(recipe: Recipe): Promise<IndexTable> {
    const table = await this.#inTurn(() => IndexTable.create(this.#store, recipe));
    const name = { table: table.name, recipe };
    const active = this.state.manifest?.active;
    await this.setIndexes(active ?? name, active && name);
    return table;
  }

  /** Also drops every other index. A search that was reading one starts again on the active one. */
  async setIndexes(active: IndexName, next?: IndexName): Promise<void> {
    this.state.manifest = { format: FORMAT_VERSION, active, next };
    await this.#put("manifest", this.state.manifest);
    await this.#inTurn(async () => {
      const connection = await this.#store.connection();
      for (const table of await connection.tableNames()) {
        const isUnused = /^index_/.test(table) && table !== active.table && table !== next?.table;
        if (isUnused) await connection.dropTable(table);
      }
    });
  }

  async setSource(name: string, source: SourceState): Promise<void> {
    this.state.sources.set(name, source);
    await this.#put(`source/${name}`, source);
  }

  async setDirectory(name: string, directory: Directory): Promise<void> {
    if (JSON.stringify(directory) === JSON.stringify(this.state.directories.get(name))) return;
    await this.#put(`directory/${name}`, directory);
    this.state.directories.set(name, directory);
  }

  async forgetSource(name: string): Promise<void> {
    this.state.sources.delete(name);
    this.state.directories.delete(name);
    await this.#changeState((table) =>
      table.delete(isIn("key", [`source/${name}`, `directory/${name}`])),
    );
  }

  #put(key: string, value: unknown): Promise<void> {
    const rows = [{ key, value: JSON.stringify(value) }];
    return this.#changeState((table) =>
      table.mergeInsert("key").whenMatchedUpdateAll().whenNotMatchedInsertAll().execute(rows),
    );
  }

  #changeState(change: (table: Table) => Promise<unknown>): Promise<void> {
    return this.#inTurn(async () => {
      const connection = await this.#store.connection();
      this.#stateTable ??=
        (await this.#store.openTable(STATE_TABLE)) ??
        (await connection.createEmptyTable(STATE_TABLE, STATE_SCHEMA));
      await change(this.#stateTable);
      const version = await this.#stateTable.version();
      if (version % STATE_COMMITS_PER_COMPACTION === 0) await compact(this.#stateTable);
    });
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#turns.add(work).catch((error) => {
      throw error instanceof KbError ? error : this.#store.fault("write to", error);
    });
  }
}
