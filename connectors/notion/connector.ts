import { LRUCache } from "lru-cache";
import type { Connector, ConnectorContext, Hint } from "../../src/core/connector.js";
import type { Document, Entry } from "../../src/core/document.js";
import { UnindexableError } from "../../src/core/errors.js";
import { HttpClient } from "../../src/system/http.js";
import { Api, type Page } from "./api.js";
import { Authors } from "./authors.js";
import { type Body, readBody, UNTITLED } from "./body.js";
import { pageDiscussion } from "./comments.js";
import { fileDocument } from "./file-document.js";
import { isRead } from "./files.js";
import { parseId } from "./ids.js";
import { Listing } from "./listing.js";
import type { Options } from "./options.js";
import { tagsOf, titleOf } from "./properties.js";
import { nothingShared, retrieveRoot } from "./roots.js";
import { type Place, Tree } from "./tree.js";
import { type Versions, versionOf, versionsOf } from "./version.js";
import { forgetVerificationToken, receiveWebhook } from "./webhook.js";
import type { Workspace } from "./workspace.js";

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
  readonly #authors: Authors;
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
    this.#authors = new Authors((message) => context.warn(message));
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
    const [pageId = "", file] = id.split("/");
    if (parseId(pageId) !== pageId) return null;
    // A webhook means that something has changed, perhaps what a running sync remembers.
    if (!listed) this.#syncTree = this.#newTree();
    const workspace = this.#workspace(signal, listed ? this.#syncTree : this.#newTree());
    const { api, tree } = workspace;

    const page = await api.page(pageId);
    if (!page) return null;
    tree.add(page);
    const place = await tree.locate(api, page);
    if (!place) return null;
    if (file === undefined) return this.#pageDocument(workspace, page, place, listed);
    return this.#options.files ? fileDocument(workspace, this.#authors, page, place, id) : null;
  }

  webhook(request: Request): Promise<Hint> {
    return receiveWebhook(request, this.#options, this.#context);
  }

  async check(signal: AbortSignal): Promise<void> {
    const api = new Api(this.#http, this.#options, signal);
    const { roots } = this.#options;
    for (const root of roots ?? []) await retrieveRoot(api, root);
    if (!roots && !(await api.sharesAnything())) throw nothingShared();
  }

  async #pageDocument(
    workspace: Workspace,
    page: Page,
    place: Place,
    listed?: Entry,
  ): Promise<Document> {
    const discussion = await pageDiscussion(workspace, page);
    const versions = versionsOf(workspace, page, place, discussion);
    const kept = listed && this.#bodies.get(bodyKey(page, versions));
    this.#bodies.delete(bodyKey(page, versions));
    const body = kept ?? (await readBody(workspace, page, place, discussion));
    if (!body.markdown) throw new UnindexableError("The page has no title and no text.");
    if (listed?.version === versions.own && body.uploads.some(isRead)) {
      this.#context.warn("Many pages have changed, so the files of some come with the next sync.");
    }
    return {
      id: page.id,
      version: versionOf(versions, body),
      ...place,
      ...(body.warning && { warning: body.warning }),
      title: titleOf(page) || UNTITLED,
      url: page.url,
      markdown: body.markdown,
      anchors: body.anchors,
      tags: tagsOf(page),
      updatedAt: page.last_edited_time,
      author: await this.#authors.of(workspace.api, page),
      properties: body.properties,
      links: body.links,
    };
  }

  #workspace(signal: AbortSignal, tree: Tree): Workspace {
    return {
      api: new Api(this.#http, this.#options, signal),
      tree,
      options: this.#options,
      signal,
    };
  }

  #newTree(): Tree {
    return new Tree(this.#options.roots, (message) => this.#context.warn(message));
  }
}

/** `borrowing` covers everything that a body depends on. */
function bodyKey(page: Page, { borrowing }: Versions): string {
  return `${page.id}/${borrowing}`;
}
