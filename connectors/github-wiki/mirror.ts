import type { ConnectorContext } from "../../src/core/connector.js";
import { KbError } from "../../src/core/errors.js";
import { Clone } from "../../src/kit/git/clone.js";
import { type Change, lastChanges } from "../../src/kit/git/history.js";
import { readBlobs, readTree } from "../../src/kit/git/objects.js";
import type { Remote } from "../../src/kit/git/remote.js";
import { isPage } from "./names.js";
import { MAX_PAGE_BYTES, type PageFile, Pages } from "./pages.js";

/** Keeps the pages in memory in step with the remote, by way of the clone. */
export class Mirror {
  readonly #remote: Remote;
  readonly #clone: Clone;
  readonly #base: string;
  #pages: Pages | undefined;

  constructor(remote: Remote, base: string, context: ConnectorContext) {
    this.#remote = remote;
    this.#clone = new Clone("wiki", remote, context);
    this.#base = base;
  }

  /** What the last `refresh` found. */
  get pages(): Pages | undefined {
    return this.#pages;
  }

  async refresh(signal: AbortSignal): Promise<Pages> {
    const head = await this.#remote.head(signal);
    return this.#clone.use(async () => {
      if (this.#pages?.commit !== head) this.#pages = await this.#read(head, signal);
      return this.#pages;
    }, signal);
  }

  async lastChangeOf(file: PageFile, pages: Pages, signal: AbortSignal): Promise<Change> {
    if (!file.change) {
      await this.#clone.use(async () => {
        if (!file.change) await this.#readChanges(pages, signal);
      }, signal);
    }
    if (file.change) return file.change;
    throw new KbError(`No commit in the wiki's history touches ${file.path}. Save the page again.`);
  }

  async #read(head: string, signal: AbortSignal): Promise<Pages> {
    const commit = await this.#clone.update(head, signal);
    const call = this.#clone.call(signal);
    const files = (await readTree(commit, call)).files
      .filter(({ path }) => isPage(path))
      .map((file): PageFile => {
        const known = this.#pages?.files.get(file.path);
        return known?.blob === file.blob ? known : file;
      });
    const unread = files.filter(({ text, size }) => text === undefined && size <= MAX_PAGE_BYTES);
    const blobs = unread.map(({ blob }) => blob);
    const contents = await readBlobs(blobs, call);
    const decoder = new TextDecoder();
    for (const file of unread) file.text = decoder.decode(contents.get(file.blob));
    return new Pages(commit, files, this.#base);
  }

  async #readChanges({ commit, files }: Pages, signal: AbortSignal): Promise<void> {
    await this.#clone.restore(commit, signal);
    const undated = [...files.values()].filter(({ change }) => !change);
    const paths = undated.map(({ path }) => path);
    const changes = await lastChanges({ revisions: commit, paths }, this.#clone.call(signal));
    for (const file of undated) file.change = changes.get(file.path);
  }
}
