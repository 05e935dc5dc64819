import { existsSync } from "node:fs";
import { messageOf } from "../core/errors.js";
import { damaged, isStorageError, storeFault } from "./faults.js";
import { type Connection, checkTemporaryFolder, lance, rowsOf, type Table } from "./lance.js";
import { migrated } from "./migrations/index.js";
import { Snapshot } from "./snapshot.js";
import { type State, type StateRow, toState } from "./state.js";
import { verifyIndex } from "./verify.js";

export interface StoreLocation {
  /** An absolute folder, or s3://bucket/prefix. */
  store: string;
  storageOptions: Record<string, string>;
}

/** The store at one moment. `snapshot` is absent before the first sync. */
export interface View {
  state: State;
  snapshot?: Snapshot;
}

export const STATE_TABLE = "state";

export function isIndexTable(name: string): boolean {
  return name.startsWith("index_");
}

/** Asking S3 for the newest version costs requests, so its answer is reused for this long. */
const REMOTE_VIEW_MS = 200;
/** LanceDB's own limits are gigabytes, which old versions would fill. */
const INDEX_CACHE_BYTES = 128n * 2n ** 20n;
const METADATA_CACHE_BYTES = 32n * 2n ** 20n;
/** The cache also holds deleted index files open, and only a new connection has an empty one. */
export const COMMITS_PER_CONNECTION = 300;

/** A LanceDB database, for reading. It follows other processes' commits, and creates nothing. */
export class Store {
  readonly location: StoreLocation;
  #connection: Promise<Connection> | undefined;
  #commitsSeen = 0;
  #last: View & { stateVersion?: number; at: number } = { state: toState([]), at: 0 };

  constructor({ store, storageOptions }: StoreLocation) {
    this.location = { store, storageOptions };
  }

  get isRemote(): boolean {
    return this.location.store.startsWith("s3://");
  }

  /** Runs `work` on one version. If clean-up removes that version meanwhile, it runs on a newer. */
  async read<Result>(work: (view: View) => Promise<Result>): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await work(await this.#view(attempt > 1));
      } catch (error) {
        if (!isStorageError(error)) throw error;
        if (attempt === 3) throw this.fault("read", error);
        // A rebuilt table can have the name and the version of one whose files are cached.
        this.reconnect();
      }
    }
  }

  state(): Promise<State> {
    return this.read(async () => (await this.#view(true)).state);
  }

  /** The state alone, with no index opened. */
  async storedState(): Promise<State | undefined> {
    const table = await this.openTable(STATE_TABLE);
    return table && this.#stateIn(table);
  }

  /** Lets go of cached files. Queries that are running keep the old connection until they end. */
  reconnect(): void {
    this.#commitsSeen = 0;
    this.#connection = undefined;
  }

  /** Closes the store's files, under any query that is still running. A later read opens them. */
  async close(): Promise<void> {
    const connection = this.#connection;
    this.reconnect();
    this.#last.snapshot?.close();
    this.#last = { state: toState([]), at: 0 };
    // If it never opened, the read that needed it has said why.
    await connection?.then(
      (open) => open.close(),
      () => {},
    );
  }

  connection(): Promise<Connection> {
    const { store, storageOptions } = this.location;
    if (!this.#connection) checkTemporaryFolder();
    this.#connection ??= lance.connect(store, {
      storageOptions,
      session: new lance.Session(INDEX_CACHE_BYTES, METADATA_CACHE_BYTES),
    });
    return this.#connection;
  }

  /** The newest version of a table, which the handle then stays on. */
  async openTable(name: string): Promise<Table | undefined> {
    if (!this.isRemote && !existsSync(this.location.store)) return undefined;
    try {
      return await (await this.connection()).openTable(name);
    } catch (error) {
      // A table whose creation is not committed yet has a folder and no version.
      const absent = /^Table '[^']*' (was not found|exists but could not be loaded)/;
      if (absent.test(messageOf(error))) return undefined;
      throw error;
    }
  }

  /** Reads every row and every index, and throws what is wrong with them. */
  verify(): Promise<void> {
    return this.read(async ({ state }) => {
      const { active, next } = state.manifest ?? {};
      for (const name of [active, next]) {
        if (name) await verifyIndex(await (await this.connection()).openTable(name.table));
      }
    });
  }

  fault(verb: "read" | "write to", cause: unknown): unknown {
    return storeFault(this.location.store, verb, cause);
  }

  async #view(fresh: boolean): Promise<View> {
    const last = this.#last;
    if (!fresh && this.isRemote && Date.now() - last.at < REMOTE_VIEW_MS) return last;
    const at = Date.now();
    const stateTable = await this.openTable(STATE_TABLE);
    const stateVersion = await stateTable?.version();
    if (!stateTable) await this.#refuseOrphans();
    let { state, snapshot } = last;
    if (fresh || stateVersion !== last.stateVersion) {
      state = stateTable ? await this.#stateIn(stateTable) : toState([]);
    }
    stateTable?.close();

    const active = state.manifest?.active;
    if (active) {
      const table = await (await this.connection()).openTable(active.table);
      const version = await table.version();
      if (snapshot?.table === active.table) this.#countCommits(version - snapshot.version);
      if (snapshot?.table === active.table && snapshot.version === version && !fresh) table.close();
      else snapshot = new Snapshot(table, version, active.recipe, snapshot);
    }
    this.#last = { state, stateVersion, snapshot: active && snapshot, at };
    return this.#last;
  }

  async #stateIn(table: Table): Promise<State> {
    return migrated(toState(await rowsOf<StateRow>(table.query())), this.location.store);
  }

  /** A writer makes the state table first, so an index without it means that it was lost. */
  async #refuseOrphans(): Promise<void> {
    if (!this.isRemote && !existsSync(this.location.store)) return;
    const tables = await (await this.connection()).tableNames();
    if (!tables.some(isIndexTable) || (await this.openTable(STATE_TABLE))) return;
    throw damaged(this.location.store, `its table "${STATE_TABLE}" is missing`);
  }

  #countCommits(commits: number): void {
    this.#commitsSeen += commits;
    if (this.#commitsSeen >= COMMITS_PER_CONNECTION) this.reconnect();
  }
}
