import { resolve } from "node:path";
import { type Access, NOBODY } from "../../src/core/access.js";
import type {
  Connector,
  ConnectorContext,
  FolderRule,
  Hint,
  Presence,
} from "../../src/core/connector.js";
import type { Document, Entry } from "../../src/core/document.js";
import { codeOf, KbError, UnindexableError } from "../../src/core/errors.js";
import { Globs, isWildcard } from "../../src/text/globs.js";
import { fingerprint } from "../../src/core/hash.js";
import { Addresses } from "./addresses.js";
import { ownAccess, type SourceFile } from "./file.js";
import { Folder } from "./folder.js";
import { LocalOrigin } from "./local-origin.js";
import type { Options } from "./options.js";
import type { Listing, Origin } from "./origin.js";
import { readPage } from "./page.js";
import { folderRules } from "./place.js";
import { Selection } from "./selection.js";
import { firstOf, type Survey } from "./survey.js";
import { readWebhook } from "./webhook.js";

export async function createConnector(
  options: Options,
  context: ConnectorContext,
): Promise<Connector> {
  const selection = new Selection(options);
  if (options.remote) {
    // Its HTTP client is slow to load, and a folder has no use for it.
    const { RemoteOrigin } = await import("./remote-origin.js");
    const origin = new RemoteOrigin(options, selection, context);
    return new MarkdownConnector(options, context, selection, origin);
  }
  const folder = new Folder(resolve(context.baseDir, options.path ?? "."), selection);
  return new MarkdownConnector(options, context, selection, new LocalOrigin(folder, context));
}

class MarkdownConnector implements Connector {
  readonly #options: Options;
  readonly #context: ConnectorContext;
  readonly #selection: Selection;
  readonly #origin: Origin;
  readonly #addresses: Addresses;
  readonly #rules: FolderRule[];
  readonly #ruled: Globs;
  readonly #outdated: Globs;

  constructor(options: Options, context: ConnectorContext, selection: Selection, origin: Origin) {
    this.#options = options;
    this.#context = context;
    this.#selection = selection;
    this.#origin = origin;
    this.#addresses = new Addresses(options.url ?? this.#origin.url, options.urlStyle);
    this.#rules = folderRules(options);
    this.#ruled = new Globs(Object.keys(options.folders));
    this.#outdated = new Globs(options.outdated);
  }

  async *list(signal: AbortSignal): AsyncIterable<Entry> {
    signal.throwIfAborted();
    const listing = await this.#origin.list(signal);
    for (const id of listing.survey.ids) {
      signal.throwIfAborted();
      yield this.#entry(id, listing);
    }
    this.#review(listing.survey);
  }

  async fetch(id: string, signal: AbortSignal, listed?: Entry): Promise<Document | null> {
    signal.throwIfAborted();
    try {
      const file = await this.#origin.open(id, signal, listed !== undefined);
      if (!file) return null;
      const access = this.#accessOf(id, file);
      const page = await readPage(id, file, this.#addresses, signal);
      const outdated = this.#isOutdated(id) || undefined;
      return { ...page, id, version: this.#versionOf(id, file), access, outdated };
    } catch (cause) {
      if (!isFileError(cause)) throw cause;
      const message = `Cannot read the file (${codeOf(cause)}). Check its permissions.`;
      throw new KbError(message, { cause });
    }
  }

  webhook(request: Request): Promise<Hint> {
    return readWebhook(request, this.#options, this.#selection);
  }

  async watch(changed: (hint: Hint) => void, signal: AbortSignal): Promise<void> {
    const warn = (message: string): void => this.#context.warn(message);
    if (this.#options.watch) await this.#origin.watch({ changed, warn }, signal);
  }

  async check(signal: AbortSignal): Promise<void> {
    const survey = await this.#origin.inspect(signal);
    this.#review(survey);
    if (survey.ids.length === 0) {
      throw new KbError(
        `${this.#origin.name} has no file of a known type to index. ` +
          "Check path, include and exclude, or map a type under extensions.",
      );
    }
    const missing: string[] = [];
    for (const glob of this.#unmatched("folders", survey).filter((one) => !isWildcard(one))) {
      if ((await this.probe(glob, signal)) === "missing")
        missing.push(idleWarning(glob, "folders"));
    }
    if (missing.length > 0) throw new KbError(missing.join(" "));
  }

  probe(path: string, signal: AbortSignal): Promise<Presence> {
    return this.#origin.probe(path, signal);
  }

  /** Warns of what is left out, and throws if the survey is not complete. */
  #review(survey: Survey): void {
    for (const warning of survey.warnings()) this.#context.warn(warning);
    if (survey.failures.length > 0) {
      const remedy = this.#options.remote
        ? "Check path and branch."
        : "Give this user permission, rename the subfolder, or list it under exclude.";
      const failures = firstOf(survey.failures, 3, "; ");
      throw new KbError(`Cannot list all of ${this.#origin.name} (${failures}). ${remedy}`);
    }
    for (const key of ["include", "outdated", "folders"] as const) {
      for (const glob of this.#unmatched(key, survey)) this.#context.warn(idleWarning(glob, key));
    }
  }

  #unmatched(key: "folders" | "include" | "outdated", { ids }: Survey): string[] {
    const globs = key === "folders" ? Object.keys(this.#options.folders) : this.#options[key];
    return new Globs(globs ?? []).idle(ids).map((index) => globs?.[index] as string);
  }

  /** A file that cannot be read may be restricted. It is listed for nobody, and `fetch` says why. */
  #entry(id: string, listing: Listing): Entry {
    let version = "unreadable";
    try {
      const file = listing.open(id);
      version = this.#versionOf(id, file);
      return { id, version, access: this.#accessOf(id, file) };
    } catch (error) {
      if (!(error instanceof UnindexableError || isFileError(error))) throw error;
      return { id, version, access: NOBODY };
    }
  }

  /** The file's own version, and then all else that its document depends on. */
  #versionOf(id: string, { version, format, change, inVault }: SourceFile): string {
    const { base, style } = this.#addresses;
    const settings = [base, style, format.type, format.ending, inVault, this.#isOutdated(id)];
    const rest = `${settings} ${change?.updatedAt} ${change?.author}`;
    return `${version}-${fingerprint(rest).slice(0, 8)}`;
  }

  #accessOf(id: string, file: SourceFile): Access {
    const rules = this.#ruled.matching(id).map((index) => this.#rules[index] as FolderRule);
    return [...rules.map(({ readers }) => readers), ...ownAccess(file)];
  }

  #isOutdated(id: string): boolean {
    return this.#outdated.matches(id);
  }
}

function idleWarning(glob: string, key: string): string {
  return (
    `"${glob}" under ${key} matches no file that is indexed. ` +
    "Check its spelling, and whether the folder was renamed."
  );
}

function isFileError(error: unknown): boolean {
  return error instanceof Error && "syscall" in error;
}
