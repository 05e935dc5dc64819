import PQueue from "p-queue";
import type { ConnectorContext } from "../../src/core/connector.js";
import { KbError, messageOf } from "../../src/core/errors.js";
import { Clone } from "./clone.js";
import { isPage } from "./names.js";
import { MAX_PAGE_BYTES, type PageFile, Pages } from "./pages.js";
import type { Remote } from "./remote.js";

/** Keeps the pages in memory in step with the remote, by way of the clone. */
export class Mirror {
  readonly #remote: Remote;
  readonly #clone: Clone;
  readonly #base: string;
  readonly #context: ConnectorContext;
  /** One user of the clone at a time, as any of them may have to replace it. */
  readonly #queue = new PQueue({ concurrency: 1 });
  #pages: Pages | undefined;

  constructor(remote: Remote, base: string, context: ConnectorContext) {
    this.#remote = remote;
    this.#clone = new Clone(context.cacheDir, remote);
    this.#base = base;
    this.#context = context;
  }

  /** What the last `refresh` found. */
  get pages(): Pages | undefined {
    return this.#pages;
  }

  refresh(signal: AbortSignal): Promise<Pages> {
    return this.#queue.add(async () => {
      const head = await this.#remote.head(signal);
      if (this.#pages?.commit !== head) {
        this.#pages = await this.#mending(() => this.#read(head, signal), signal);
      }
      return this.#pages;
    });
  }

  async dateOf(file: PageFile, pages: Pages, signal: AbortSignal): Promise<Date> {
    if (!file.date) {
      await this.#queue.add(async () => {
        if (!file.date) await this.#mending(() => this.#readDates(pages, signal), signal);
      });
    }
    if (file.date) return file.date;
    throw new KbError(`No commit in the wiki's history touches ${file.path}. Save the page again.`);
  }

  async #read(head: string, signal: AbortSignal): Promise<Pages> {
    const commit = await this.#clone.update(head, signal);
    const tree = await this.#clone.files(commit, signal);
    const files = tree
      .filter(({ path }) => isPage(path))
      .map((file): PageFile => {
        const known = this.#pages?.files.get(file.path);
        return known?.blob === file.blob ? known : file;
      });
    const unread = files.filter(({ text, bytes }) => text === undefined && bytes <= MAX_PAGE_BYTES);
    const blobs = unread.map(({ blob }) => blob);
    const texts = await this.#clone.texts(blobs, signal);
    for (const file of unread) file.text = texts.get(file.blob);
    return new Pages(commit, files, this.#base);
  }

  async #readDates(pages: Pages, signal: AbortSignal): Promise<void> {
    if (!this.#clone.exists) await this.#clone.update(pages.commit, signal);
    const undated = [...pages.files.values()].filter(({ date }) => !date);
    const paths = undated.map(({ path }) => path);
    const dates = await this.#clone.dates(pages.commit, paths, signal);
    for (const file of undated) file.date = dates.get(file.path);
  }

  /** Damage shows in too many ways to recognise, so any failure earns one try with a new clone. */
  async #mending<Result>(work: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    const existed = this.#clone.exists;
    try {
      return await work();
    } catch (error) {
      if (signal.aborted || !existed) throw error;
      this.#context.warn(`Cloning the wiki again, as its copy failed: ${messageOf(error)}`);
      await this.#clone.remove();
      return work();
    }
  }
}
