import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { type Access, NOBODY } from "../../src/core/access.js";
import type { Connector, ConnectorContext, FolderRule, Hint } from "../../src/core/connector.js";
import type { Document, Entry } from "../../src/core/document.js";
import { codeOf, KbError, UnindexableError } from "../../src/core/errors.js";
import { fingerprint } from "../../src/core/hash.js";
import { FileSnapshot } from "./file.js";
import { Folder } from "./folder.js";
import { folderRules } from "./folder-rules.js";
import type { Options } from "./options.js";
import { readPage } from "./page.js";
import { readWebhook } from "./webhook.js";

export class MarkdownConnector implements Connector {
  readonly #options: Options;
  readonly #context: ConnectorContext;
  readonly #folder: Folder;
  readonly #rules: FolderRule[];
  readonly #baseUrl: string;
  /** Part of every version, because links change with the base. */
  readonly #baseVersion: string;

  constructor(options: Options, context: ConnectorContext) {
    this.#options = options;
    this.#context = context;
    this.#folder = new Folder(resolve(context.baseDir, options.path), options);
    this.#rules = folderRules(options);
    const base = options.url ?? pathToFileURL(this.#folder.path).href;
    this.#baseUrl = base.endsWith("/") ? base : `${base}/`;
    this.#baseVersion = fingerprint(this.#baseUrl).slice(0, 8);
  }

  async *list(signal: AbortSignal): AsyncIterable<Entry> {
    signal.throwIfAborted();
    const root = this.#folder.root();
    const ids = this.#folder.ids(root);
    for (const { pattern, matches } of this.#rules) {
      if (ids.some(matches)) continue;
      this.#context.warn(`"${pattern}" under folders matches no file. Check how it is spelled.`);
    }
    for (const id of ids) {
      signal.throwIfAborted();
      yield this.#entry(id, join(root, id));
    }
  }

  async fetch(id: string, signal: AbortSignal): Promise<Document | null> {
    signal.throwIfAborted();
    const path = this.#folder.locate(id);
    if (!path) return null;
    try {
      const file = new FileSnapshot(path);
      const access = this.#accessOf(id, file.access());
      const page = await readPage(id, file, this.#urlOf(id), this.#folder.isVault());
      return { ...page, id, version: this.#versionOf(file), access };
    } catch (cause) {
      if (!isFileError(cause)) throw cause;
      const message = `Cannot read the file (${codeOf(cause)}). Check its permissions.`;
      throw new KbError(message, { cause });
    }
  }

  webhook(request: Request): Promise<Hint> {
    return readWebhook(request, this.#options.webhookSecret);
  }

  async watch(changed: (hint: Hint) => void, signal: AbortSignal): Promise<void> {
    if (!this.#options.watch) return;
    const { watchFolder } = await import("./watch.js");
    const warn = (message: string): void => this.#context.warn(message);
    await watchFolder(this.#folder, { changed, warn }, signal);
  }

  async check(): Promise<void> {
    if (this.#folder.ids(this.#folder.root()).length > 0) return;
    throw new KbError(
      `${this.#folder.path} has no Markdown, text, PDF, DOCX or HTML file to index. ` +
        "Check path, include and exclude.",
    );
  }

  /** A file that cannot be read may be restricted. It is listed for nobody, and `fetch` says why. */
  #entry(id: string, path: string): Entry {
    let version = "unreadable";
    try {
      const file = new FileSnapshot(path);
      version = this.#versionOf(file);
      return { id, version, access: this.#accessOf(id, file.access()) };
    } catch (error) {
      if (!(error instanceof UnindexableError || isFileError(error))) throw error;
      return { id, version, access: NOBODY };
    }
  }

  #versionOf(file: FileSnapshot): string {
    return `${file.version}-${this.#baseVersion}`;
  }

  #accessOf(id: string, own: Access): Access {
    const rules = this.#rules.filter(({ matches }) => matches(id));
    return [...rules.map(({ readers }) => readers), ...own];
  }

  #urlOf(id: string): string {
    const path = id.split("/").map(encodeURIComponent).join("/");
    // A parenthesis would end the link early when a citation is written as Markdown.
    return this.#baseUrl + path.replaceAll("(", "%28").replaceAll(")", "%29");
  }
}

function isFileError(error: unknown): boolean {
  return error instanceof Error && "syscall" in error;
}
