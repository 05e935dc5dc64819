import { type Access, type Directory, OPEN } from "../../src/core/access.js";
import type { Connector, ConnectorContext, Hint } from "../../src/core/connector.js";
import type { Document, Entry } from "../../src/core/document.js";
import { KbError, messageOf, UsageError } from "../../src/core/errors.js";
import { credentialsOf } from "../../src/kit/git/credentials.js";
import { Mirror } from "../../src/kit/git/mirror.js";
import { RefusedError, Remote } from "../../src/kit/git/remote.js";
import { type Addresses, addressesOf } from "./addresses.js";
import { Api } from "./api.js";
import { isPage } from "./names.js";
import type { Options } from "./options.js";
import { MAX_PAGE_BYTES, Pages } from "./pages.js";
import { Permissions } from "./permissions.js";
import { readDelivery } from "./webhook.js";

const POSSIBLE_CAUSES =
  "The address may be wrong, the token missing, expired or without access, or the wiki turned " +
  "off or empty: it has no git repository until a first page is saved in the browser.";

export class GitHubWiki implements Connector {
  readonly #addresses: Addresses;
  readonly #remote: Remote;
  readonly #mirror: Mirror<Pages>;
  readonly #api: Api | undefined;
  /** Present with `readers: inherit`. */
  readonly #permissions: Permissions | undefined;
  readonly #webhookSecret: string | undefined;

  constructor(options: Options, context: ConnectorContext) {
    this.#addresses = addressesOf(options, context.baseDir);
    const { remote, repository, pages, direct } = this.#addresses;
    const credentials = credentialsOf(options, repository, context.baseDir);
    this.#remote = new Remote({
      url: remote,
      credentials: direct ? credentials : undefined,
      cacheDir: context.cacheDir,
    });
    this.#mirror = new Mirror(this.#remote, context, {
      name: "wiki",
      chooses: isPage,
      isHeld: ({ size }) => size <= MAX_PAGE_BYTES,
      build: (files) => new Pages(files, pages),
    });
    this.#api = repository ? new Api(repository, credentials) : undefined;
    this.#webhookSecret = options.webhookSecret;
    if (!context.inherit) return;
    if (!this.#api) {
      throw new UsageError(
        `Source ${context.source} cannot inherit permissions from a bare git remote. ` +
          "Set repo to the repository that it belongs to, or set readers to a list.",
      );
    }
    this.#permissions = new Permissions(this.#api, (message) => context.warn(message));
  }

  async *list(signal: AbortSignal): AsyncIterable<Entry> {
    const pages = await this.#refresh(signal);
    const access = await this.#access(signal);
    for (const file of pages.files.values()) yield { ...pages.summary(file), access };
  }

  async fetch(id: string, signal: AbortSignal, listed?: Entry): Promise<Document | null> {
    signal.throwIfAborted();
    const pages = (listed && this.#mirror.snapshot) ?? (await this.#refresh(signal));
    const file = pages.files.get(id);
    if (!file) return null;
    const content = await pages.content(file);
    const access = listed?.access ?? (await this.#access(signal));
    const summary = pages.summary(file);
    const warning = [summary.warning, content.warning].filter(Boolean).join(" ") || undefined;
    return { ...summary, ...content, ...file.change, access, warning };
  }

  async directory(signal: AbortSignal): Promise<Directory> {
    return this.#permissions?.directory(signal) ?? { accounts: [], groups: [] };
  }

  webhook(request: Request): Promise<Hint> {
    return readDelivery(request, this.#webhookSecret, this.#permissions !== undefined);
  }

  /** Leaves the clone alone, since a sync may be using it in another process. */
  async check(signal: AbortSignal): Promise<void> {
    await this.#remote.head(signal).catch((error) => this.#explain(error, signal));
    await this.directory(signal);
  }

  async #refresh(signal: AbortSignal): Promise<Pages> {
    const pages = await this.#mirror.refresh(signal).catch((error) => this.#explain(error, signal));
    if (pages.files.size > 0) return pages;
    throw new KbError(
      `The wiki at ${this.#addresses.remote} is empty: its default branch has no page. ` +
        "Save a page, or take the source out of kb.yaml.",
    );
  }

  async #access(signal: AbortSignal): Promise<Access> {
    return this.#permissions ? this.#permissions.access(signal) : OPEN;
  }

  async #explain(error: unknown, signal: AbortSignal): Promise<never> {
    if (!(error instanceof RefusedError)) throw error;
    throw new KbError(`${error.message} ${await this.#causeOfRefusal(signal)}`);
  }

  async #causeOfRefusal(signal: AbortSignal): Promise<string> {
    if (!this.#api || !this.#addresses.direct) return POSSIBLE_CAUSES;
    try {
      const repository = await this.#api.repository(signal);
      if (!repository.has_wiki) return "The wiki is turned off. Turn it on in Settings, Features.";
      return (
        "The repository exists, so its wiki may be empty: save a first page in the browser. " +
        "If it has pages, let the token read the repository's contents."
      );
    } catch (error) {
      signal.throwIfAborted();
      return `${POSSIBLE_CAUSES} ${messageOf(error)}`;
    }
  }
}
