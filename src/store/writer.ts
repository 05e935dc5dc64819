import PQueue from "p-queue";
import type { Directory } from "../core/access.js";
import type { Recipe } from "../core/recipe.js";
import { arrow } from "./arrow.js";
import { IndexTable } from "./index-table.js";
import type { Table } from "./lance.js";
import { tryLease } from "./lease.js";
import { type Holder, type Lock, tryFolderLock } from "./lock.js";
import { isIn } from "./predicate.js";
import { setDamageAside } from "./repair.js";
import {
  FORMAT_VERSION,
  type IndexName,
  type SourceState,
  type State,
  type StateRow,
  toStateRows,
} from "./state.js";
import { isIndexTable, STATE_TABLE, type Store } from "./store.js";
import { compact } from "./upkeep.js";

const { Field, Schema, Utf8 } = arrow;
const STATE_SCHEMA = new Schema([new Field("key", new Utf8()), new Field("value", new Utf8())]);
const STATE_COMMITS_PER_COMPACTION = 8;

/** The store in the hands of the one process that holds its lock. */
export class Writer {
  /** Kept up to date as it is written. */
  readonly state: State;
  readonly #store: Store;
  readonly #lock: Lock;
  readonly #turns = new PQueue({ concurrency: 1 });
  #stateTable: Table | undefined;

  private constructor(store: Store, state: State, lock: Lock) {
    this.#store = store;
    this.state = state;
    this.#lock = lock;
  }

  /** With `repair`, whatever cannot be read is dropped first. */
  static async tryOpen(
    store: Store,
    onLost: (error: unknown) => void,
    { repair = false } = {},
  ): Promise<Writer | { heldBy: Holder | undefined }> {
    const locking = store.isRemote
      ? tryLease(store, onLost)
      : tryFolderLock(store.location.store, onLost);
    const lock = await locking.catch((error) => {
      throw store.fault("write to", error);
    });
    if ("heldBy" in lock) return lock;
    try {
      const state = repair ? await setDamageAside(store) : await store.state();
      const writer = new Writer(store, structuredClone(state), lock);
      if (state.migratedFrom || repair) await writer.#replaceState();
      return writer;
    } catch (error) {
      await lock.release();
      throw store.fault("write to", error);
    }
  }

  release(): Promise<void> {
    return this.#lock.release();
  }

  openIndex(name: IndexName): Promise<IndexTable> {
    return this.#inTurn(() => IndexTable.open(this.#store, name, this.#lock));
  }

  /** An empty index: the active one if there is none yet, otherwise the next. */
  async createIndex(recipe: Recipe): Promise<IndexTable> {
    const table = await this.#inTurn(async () => {
      await this.#openState();
      return IndexTable.create(this.#store, recipe, this.#lock);
    });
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
        const isUnused = isIndexTable(table) && table !== active.table && table !== next?.table;
        if (isUnused) await connection.dropTable(table);
      }
    });
  }

  async setMultilingual(): Promise<void> {
    await this.#put("multilingual", true);
    this.state.isMultilingual = true;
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

  /** In one commit, so that a crash leaves the old state or the new. */
  async #replaceState(): Promise<void> {
    const rows = toStateRows(this.state) as (StateRow & Record<string, unknown>)[];
    await this.#changeState((table) =>
      rows.length > 0 ? table.add(rows, { mode: "overwrite" }) : table.delete("true"),
    );
    this.state.migratedFrom = undefined;
  }

  #changeState(change: (table: Table) => Promise<unknown>): Promise<void> {
    return this.#inTurn(async () => {
      const table = await this.#openState();
      await change(table);
      if ((await table.version()) % STATE_COMMITS_PER_COMPACTION === 0) await compact(table);
    });
  }

  async #openState(): Promise<Table> {
    this.#stateTable ??=
      (await this.#store.openTable(STATE_TABLE)) ??
      (await (await this.#store.connection()).createEmptyTable(STATE_TABLE, STATE_SCHEMA));
    return this.#stateTable;
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#turns
      .add(() => this.#lock.confirm().then(work))
      .catch((error) => {
        throw this.#store.fault("write to", error);
      });
  }
}
