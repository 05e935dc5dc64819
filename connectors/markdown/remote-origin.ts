import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ConnectorContext, Presence } from "../../src/core/connector.js";
import { KbError } from "../../src/core/errors.js";
import { foldersAbove, foldPath, normalGlob } from "../../src/text/globs.js";
import { Clone } from "../../src/kit/git/clone.js";
import { credentialsOf } from "../../src/kit/git/credentials.js";
import { readBlobs, readTree, type Tree } from "../../src/kit/git/objects.js";
import { RefusedError, Remote } from "../../src/kit/git/remote.js";
import { isReadWhenListed, type SourceFile } from "./file.js";
import { HistoryCache, SHALLOW } from "../../src/kit/git/history-cache.js";
import type { Options } from "./options.js";
import type { Listener, Listing, Origin } from "./origin.js";
import { pollRemote } from "./poll.js";
import { remoteAddresses } from "./remote-addresses.js";
import type { Format, Selection } from "./selection.js";
import { Survey } from "./survey.js";

/** The documents of one commit, with the text of those that are read when listed. */
interface Commit {
  id: string;
  survey: Survey;
  files: Map<string, SourceFile>;
}

/** A folder in a git repository, read from a bare clone. */
export class RemoteOrigin implements Origin {
  readonly name: string;
  readonly url: string;
  readonly #folder: string;
  readonly #selection: Selection;
  readonly #remote: Remote;
  readonly #clone: Clone;
  readonly #history: HistoryCache;
  readonly #context: ConnectorContext;
  #commit: Commit | undefined;
  /** Every file and folder of the tree that was read last, folded. */
  #paths = new Set<string>();

  constructor(options: Options, selection: Selection, context: ConnectorContext) {
    const { baseDir, cacheDir } = context;
    const { remote, folder, web, repository } = remoteAddresses(options, baseDir);
    const credentials = credentialsOf(options, repository, baseDir);
    this.name = folder ? `${folder} in ${remote}` : remote;
    this.url = web;
    this.#folder = folder;
    this.#selection = selection;
    this.#remote = new Remote({ url: remote, branch: options.branch, credentials, cacheDir });
    this.#clone = new Clone("pages", this.#remote, context);
    this.#history = new HistoryCache(cacheDir);
    this.#context = context;
  }

  async list(signal: AbortSignal): Promise<Listing> {
    const { survey, files } = await this.#refresh(signal);
    if (await this.#clone.boundary()) this.#context.warn(SHALLOW);
    return { survey, open: (id) => files.get(id) as SourceFile };
  }

  async open(id: string, signal: AbortSignal, isListed: boolean): Promise<SourceFile | undefined> {
    const known = isListed ? this.#commit : undefined;
    return (known ?? (await this.#refresh(signal))).files.get(id);
  }

  async inspect(signal: AbortSignal): Promise<Survey> {
    const head = await this.#head(signal);
    // A clone that cannot say where it is has been damaged, and the next sync replaces it.
    if ((await this.#clone.commit(signal).catch(() => "")) === head) {
      return this.#survey(await readTree(head, this.#clone.call(signal)));
    }
    const cacheDir = await mkdtemp(join(tmpdir(), "kb-check-"));
    try {
      const clone = new Clone("pages", this.#remote, { ...this.#context, cacheDir });
      const commit = await clone.update(head, signal, { shallow: true });
      return this.#survey(await readTree(commit, clone.call(signal)));
    } finally {
      await rm(cacheDir, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  /** Git has no empty folders, and deletes nothing by accident. */
  async probe(path: string): Promise<Presence> {
    return !path || this.#paths.has(normalGlob(path)) ? "present" : "missing";
  }

  async watch(listener: Listener, signal: AbortSignal): Promise<void> {
    pollRemote(() => this.#head(signal), listener, signal);
  }

  async #head(signal: AbortSignal): Promise<string> {
    try {
      return await this.#remote.head(signal);
    } catch (error) {
      if (!(error instanceof RefusedError)) throw error;
      throw new KbError(`${error.message} Check remote, and set a token that may read it.`);
    }
  }

  async #refresh(signal: AbortSignal): Promise<Commit> {
    const head = await this.#head(signal);
    return this.#clone.use(async () => {
      if (this.#commit?.id !== head) this.#commit = await this.#read(head, signal);
      return this.#commit;
    }, signal);
  }

  async #read(head: string, signal: AbortSignal): Promise<Commit> {
    const commit = await this.#clone.update(head, signal);
    const call = this.#clone.call(signal);
    const folder = this.#folder;
    const tree = await readTree(commit, call);
    const survey = this.#survey(tree);
    const paths = new Set(survey.ids.map((id) => folder + id));
    const chosen = tree.files
      .filter(({ path }) => paths.has(path))
      .map((file) => ({ ...file, format: this.#selection.formatOf(file.path) as Format }));
    const texts = chosen.filter(({ format, size }) => isReadWhenListed(format, size));
    const contents = await readBlobs([...new Set(texts.map(({ blob }) => blob))], call);
    const boundary = await this.#clone.boundary();
    const changes = await this.#history.changes({ commit, folder, boundary }, [...paths], call);
    const inVault = tree.files.some(({ path }) => /(^|\/)\.obsidian\//.test(path));

    const files = new Map<string, SourceFile>();
    for (const { path, blob, size, format } of chosen) {
      const change = changes.get(path);
      if (!change) throw new KbError(`No commit in the repository's history touches ${path}.`);
      files.set(path.slice(folder.length), {
        format,
        size,
        version: blob,
        bytes: contents.get(blob),
        read: (signal) => this.#readBlob(commit, blob, signal),
        change,
        modifiedAt: change.updatedAt,
        inVault,
      });
    }
    return { id: commit, survey, files };
  }

  #readBlob(commit: string, blob: string, signal: AbortSignal): Promise<Buffer> {
    return this.#clone.use(async () => {
      await this.#clone.restore(commit, signal);
      return (await readBlobs([blob], this.#clone.call(signal))).get(blob) as Buffer;
    }, signal);
  }

  #survey({ files, links }: Tree): Survey {
    const inFolder = (paths: string[]): string[] =>
      paths.flatMap((path) =>
        path.startsWith(this.#folder) ? path.slice(this.#folder.length) : [],
      );
    const survey = new Survey(this.#selection);
    const ids = inFolder(files.map(({ path }) => path));
    this.#paths = new Set(ids.map(foldPath).flatMap((id) => [...foldersAbove(id), id]));
    for (const id of ids) survey.addFile(id, id.includes("\uFFFD"));
    for (const id of inFolder(links)) survey.addLink(id);
    if (ids.length === 0) survey.failures.push("the branch has no such folder");
    return survey;
  }
}
