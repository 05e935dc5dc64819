import type { ConnectorContext } from "../../core/connector.js";
import { KbError } from "../../core/errors.js";
import { Clone } from "./clone.js";
import type { Change } from "./history.js";
import { HistoryCache, SHALLOW } from "./history-cache.js";
import { readBlobs, readTree, type Tree, type TreeFile } from "./objects.js";
import type { Remote } from "./remote.js";

export interface MirroredFile extends TreeFile {
  change: Change;
  /** Present if it was chosen to be held in memory. */
  bytes?: Uint8Array;
  read(signal: AbortSignal): Promise<Uint8Array>;
}

export interface MirrorOptions<Snapshot> {
  /** Of the clone's folder. */
  name: string;
  /** It holds all the chosen files, and has its last slash. */
  folder?: string;
  chooses(path: string): boolean;
  isHeld(file: TreeFile): boolean;
  /** Makes what the connector keeps of one commit. */
  build(files: MirroredFile[], tree: Tree): Snapshot;
}

/** Keeps a branch's files and their dates in step with the remote, by way of a clone. */
export class Mirror<Snapshot> {
  readonly #remote: Remote;
  readonly #context: ConnectorContext;
  readonly #options: MirrorOptions<Snapshot>;
  readonly #clone: Clone;
  readonly #history: HistoryCache;
  #last: { commit: string; snapshot: Snapshot } | undefined;

  constructor(remote: Remote, context: ConnectorContext, options: MirrorOptions<Snapshot>) {
    this.#remote = remote;
    this.#context = context;
    this.#options = options;
    this.#clone = new Clone(options.name, remote, context);
    this.#history = new HistoryCache(context.cacheDir);
  }

  /** What the last `refresh` found. */
  get snapshot(): Snapshot | undefined {
    return this.#last?.snapshot;
  }

  async refresh(signal: AbortSignal): Promise<Snapshot> {
    const head = await this.#remote.head(signal);
    return this.#clone.use(async () => {
      if (this.#last?.commit !== head) await this.#read(head, signal);
      if (await this.#clone.boundary()) this.#context.warn(SHALLOW);
      return this.snapshot as Snapshot;
    }, signal);
  }

  async #read(head: string, signal: AbortSignal): Promise<void> {
    const { folder = "", chooses, isHeld, build } = this.#options;
    const commit = await this.#clone.update(head, signal);
    const call = this.#clone.call(signal);
    const tree = await readTree(commit, call);
    const chosen = tree.files.filter(({ path }) => chooses(path));
    const contents = await readBlobs(
      [...new Set(chosen.filter(isHeld).map(({ blob }) => blob))],
      call,
    );
    const revision = { commit, folder, boundary: await this.#clone.boundary() };
    const changes = await this.#history.changes(
      revision,
      chosen.map(({ path }) => path),
      call,
    );

    const files = chosen.map((file): MirroredFile => {
      const change = changes.get(file.path);
      if (!change) throw new KbError(`No commit in the repository's history touches ${file.path}.`);
      const read = (later: AbortSignal) => this.#readBlob(commit, file.blob, later);
      return { ...file, change, bytes: contents.get(file.blob), read };
    });
    this.#last = { commit, snapshot: build(files, tree) };
  }

  #readBlob(commit: string, blob: string, signal: AbortSignal): Promise<Uint8Array> {
    return this.#clone.use(async () => {
      await this.#clone.restore(commit, signal);
      return (await readBlobs([blob], this.#clone.call(signal))).get(blob) as Buffer;
    }, signal);
  }
}
