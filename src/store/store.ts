import { existsSync } from "node:fs";
import { KbError, messageOf } from "../core/errors.js";
import { type Connection, lance, rowsOf, type Table } from "./lance.js";
import { Snapshot } from "./snapshot.js";
import { type State, type StateRow, toState } from "./state.js";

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
  #last: View & { stateVersion?: number; at: number } = { state: toState([], ""), at: 0 };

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
        if (error instanceof KbError) throw error;
        if (attempt === 3) throw this.fault("read", error);
      }
    }
  }

  state(): Promise<State> {
    return this.read(async () => (await this.#view(true)).state);
  }

  connection(): Promise<Connection> {
    const { store, storageOptions } = this.location;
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

  fault(verb: "read" | "write to", cause: unknown): KbError {
    // LanceDB appends the places in its own source, which help nobody.
    const reason = messageOf(cause)
      .split(/\n|\s+Caused by:/)[0]
      ?.replace(/,? (location: )?\S+\.rs:\d+:\d+/g, "");
    const remedy = this.isRemote
      ? "Check the bucket, endpoint, region and credentials."
      : "Check that its disk has room and that this user has permission.";
    return new KbError(`Cannot ${verb} the store at ${this.location.store}: ${reason}. ${remedy}`, {
      cause,
    });
  }

  async #view(fresh: boolean): Promise<View> {
    const last = this.#last;
    if (!fresh && this.isRemote && Date.now() - last.at < REMOTE_VIEW_MS) return last;
    const at = Date.now();
    const stateTable = await this.openTable(STATE_TABLE);
    const stateVersion = await stateTable?.version();
    let { state, snapshot } = last;
    if (fresh || stateVersion !== last.stateVersion) {
      const rows = stateTable ? await rowsOf<StateRow>(stateTable.query()) : [];
      state = toState(rows, this.location.store);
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

  #countCommits(commits: number): void {
    this.#commitsSeen += commits;
    if (this.#commitsSeen < COMMITS_PER_CONNECTION) return;
    this.#commitsSeen = 0;
    // Not closed, as queries may be running on it. The garbage collector frees it after them.
    this.#connection = undefined;
  }
}
