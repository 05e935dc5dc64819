import { LRUCache } from "lru-cache";
import type { Connector, ConnectorContext, Hint } from "../../src/core/connector.js";
import type { Document, Entry } from "../../src/core/document.js";
import { UnindexableError } from "../../src/core/errors.js";
import { HttpClient } from "../../src/kit/http.js";
import { Api, type Page } from "./api.js";
import { type Body, readBody, UNTITLED, type Workspace } from "./body.js";
import { parseId } from "./ids.js";
import { Listing } from "./listing.js";
import type { Options } from "./options.js";
import { tagsOf, titleOf } from "./properties.js";
import { nothingShared, retrieveRoot } from "./roots.js";
import { Tree } from "./tree.js";
import { type Versions, versionOf, versionsOf } from "./version.js";
import { forgetVerificationToken, receiveWebhook } from "./webhook.js";

const KEPT_CHARACTERS = 16_000_000;

export async function createConnector(
  options: Options,
  context: ConnectorContext,
): Promise<Connector> {
  if (options.webhookSecret) await forgetVerificationToken(context);
  return new NotionConnector(options, context);
}

class NotionConnector implements Connector {
  readonly #options: Options;
  readonly #context: ConnectorContext;
  readonly #http: HttpClient;
  /** Bodies that the latest listing read, each until it is fetched. */
  readonly #bodies = new LRUCache<string, Body>({
    maxSize: KEPT_CHARACTERS,
    sizeCalculation: ({ markdown }) => markdown.length + 1,
  });
  /** Shared by the fetches of one sync, so that a parent is asked for once. */
  #syncTree: Tree;

  constructor(options: Options, context: ConnectorContext) {
    this.#options = options;
    this.#context = context;
    const { apiUrl, requestsPerSecond } = options;
    this.#http = new HttpClient({ origin: apiUrl, requestsPerSecond });
    this.#syncTree = this.#newTree();
  }

  async *list(signal: AbortSignal): AsyncGenerator<Entry> {
    this.#bodies.clear();
    this.#syncTree = this.#newTree();
    const listing = new Listing(this.#workspace(signal, this.#syncTree), {
      indexed: await this.#context.indexed(),
      warn: (message) => this.#context.warn(message),
      keep: (page, versions, body) => {
        if (!versions.recent) this.#bodies.set(bodyKey(page, versions), body);
      },
    });
    yield* listing.entries();
  }

  async fetch(id: string, signal: AbortSignal, listed?: Entry): Promise<Document | null> {
    if (parseId(id) !== id) return null;
    // A webhook means that something has changed, perhaps what a running sync remembers.
    if (!listed) this.#syncTree = this.#newTree();
    const workspace = this.#workspace(signal, listed ? this.#syncTree : this.#newTree());
    const { api, tree } = workspace;

    const page = await api.page(id);
    if (!page) return null;
    tree.add(page);
    const place = await tree.locate(api, page);
    if (!place) return null;

    const versions = versionsOf(workspace, page, place.access);
    const kept = listed && this.#bodies.get(bodyKey(page, versions));
    this.#bodies.delete(bodyKey(page, versions));
    const body = kept ?? (await readBody(workspace, page, place.access));
    if (!body.markdown) throw new UnindexableError("The page has no title and no text.");
    return {
      id,
      version: versionOf(versions, body),
      ...place,
      ...(body.warning && { warning: body.warning }),
      title: titleOf(page) || UNTITLED,
      url: page.url,
      markdown: body.markdown,
      anchors: body.anchors,
      tags: tagsOf(page),
      updatedAt: page.last_edited_time,
    };
  }

  webhook(request: Request): Promise<Hint> {
    return receiveWebhook(request, this.#options.webhookSecret, this.#context);
  }

  async check(signal: AbortSignal): Promise<void> {
    const api = new Api(this.#http, this.#options, signal);
    const { roots } = this.#options;
    for (const root of roots ?? []) await retrieveRoot(api, root);
    if (!roots && !(await api.sharesAnything())) throw nothingShared();
  }

  #workspace(signal: AbortSignal, tree: Tree): Workspace {
    return { api: new Api(this.#http, this.#options, signal), tree, roots: this.#options.roots };
  }

  #newTree(): Tree {
    return new Tree(this.#options.roots, (message) => this.#context.warn(message));
  }
}

/** `borrowing` covers everything that a body depends on. */
function bodyKey(page: Page, { borrowing }: Versions): string {
  return `${page.id}/${borrowing}`;
}
