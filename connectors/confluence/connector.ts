import { LRUCache } from "lru-cache";
import { type Directory, foldName, OPEN, type Principal } from "../../src/core/access.js";
import type { Connector, ConnectorContext, Hint } from "../../src/core/connector.js";
import type { Document, Entry } from "../../src/core/document.js";
import { KbError } from "../../src/core/errors.js";
import { isConvertible } from "../../src/kit/files.js";
import { Api } from "./api.js";
import { Cloud } from "./cloud.js";
import { CloudPeople } from "./cloud-people.js";
import { DataCenter } from "./data-center.js";
import { DataCenterPeople } from "./data-center-people.js";
import { attachmentText, attachmentVersion, pageText, pageVersion, typeOf } from "./documents.js";
import type { Attachment, Comment, Edition, Page, People, Space } from "./edition.js";
import type { Options } from "./options.js";
import { Permissions } from "./permissions.js";
import { Site } from "./site.js";
import { Tree } from "./tree.js";
import { search, type V1User } from "./v1.js";
import { readWebhook } from "./webhook.js";

/** What one call works with. Whatever its parts remember ends with the call. */
interface Visit {
  api: Api;
  edition: Edition;
  people: People;
}

/** The part of an entry that comes from where the page stands. */
type Standing = Pick<Entry, "access" | "ancestors" | "warning">;

const FOR_AN_HOUR = { max: 50_000, ttl: 3_600_000 };

export class ConfluenceConnector implements Connector {
  readonly #options: Options;
  readonly #context: ConnectorContext;
  readonly #site: Site;
  readonly #names = new LRUCache<string, string>(FOR_AN_HOUR);
  readonly #emails = new LRUCache<string, string>(FOR_AN_HOUR);
  /** Whom the rules read so far name, so that the directory need not hold every group. */
  readonly #named = new Set<Principal>();

  constructor(options: Options, context: ConnectorContext) {
    this.#options = options;
    this.#context = context;
    this.#site = new Site(options);
  }

  async *list(signal: AbortSignal): AsyncGenerator<Entry> {
    const visit = this.#visit(signal);
    await visit.api.requireSignIn();
    const spaces = await this.#spaces(visit);
    const pages = new Map<string, Entry>();
    for (const space of spaces) {
      for (const entry of await this.#pageEntries(visit, space)) pages.set(entry.id, entry);
    }
    const attachments = this.#options.attachments ? await this.#attachments(visit, spaces) : [];
    // A token revoked meanwhile may have made the rest of the site look empty.
    await visit.api.requireSignIn();

    yield* pages.values();
    for (const attachment of attachments) {
      const page = pages.get(attachment.page.id);
      if (!page || !isIndexed(attachment)) continue;
      yield { id: attachment.id, version: attachmentVersion(attachment), ...below(page.id, page) };
    }
  }

  async fetch(id: string, signal: AbortSignal, listed?: Entry): Promise<Document | null> {
    if (!/^(att)?\d{1,19}$/.test(id)) return null;
    const visit = this.#visit(signal);
    const type = listed && typeOf(listed);
    const page =
      type === "attachment" ? undefined : await visit.edition.page(id, { type, body: true });
    const document = page
      ? await this.#pageDocument(visit, page, listed)
      : await this.#attachmentDocument(visit, id, listed);
    if (!document) await visit.api.requireSignIn();
    return document;
  }

  async directory(signal: AbortSignal): Promise<Directory> {
    const { api, people } = this.#visit(signal);
    for (const entry of await this.#context.indexed()) this.#note(entry);
    const idsOf = (kind: string): string[] =>
      [...this.#named].flatMap((one) => (one.startsWith(kind) && one.slice(kind.length)) || []);
    const directory = await people.directory({
      groups: idsOf("team:"),
      accounts: idsOf("account:"),
    });
    await api.requireSignIn();
    return directory;
  }

  webhook(request: Request): Promise<Hint> {
    return readWebhook(request, this.#options);
  }

  async check(signal: AbortSignal): Promise<void> {
    const visit = this.#visit(signal);
    await visit.api.requireSignIn();
    const [space] = await this.#spaces(visit);
    if (space && this.#context.inherit) await visit.people.viewers(space);
  }

  #visit(signal: AbortSignal): Visit {
    const api = new Api(this.#site, signal, (message) => this.#context.warn(message));
    return this.#site.isCloud
      ? { api, edition: new Cloud(api), people: new CloudPeople(api) }
      : { api, edition: new DataCenter(api), people: new DataCenterPeople(api, this.#emails) };
  }

  async #spaces({ edition }: Visit): Promise<Space[]> {
    const keys = this.#options.spaces;
    const spaces = (await edition.spaces({ keys })).filter((space) => this.#isChosen(space));
    const missing = keys?.filter((key) => !spaces.some((space) => sameKey(space.key, key))) ?? [];
    if (missing.length > 0) {
      throw new KbError(
        `${this.#site.url} shows no space with the key ${missing.join(", ")}. Check spaces in ` +
          "kb.yaml (keys, not names), and that the token's account may view them.",
      );
    }
    if (spaces.length === 0) {
      throw new KbError(`${this.#site.url} shows no space. Let the token's account view one.`);
    }
    return spaces;
  }

  #isChosen(space: Space): boolean {
    return this.#options.spaces?.some((key) => sameKey(space.key, key)) ?? space.current;
  }

  async #pageEntries(visit: Visit, space: Space): Promise<Entry[]> {
    const { pages, others } = await visit.edition.contents(space, this.#context.inherit);
    const comments = this.#options.comments ? await commentsByPage(visit.api, space) : undefined;
    const tree = new Tree(visit.edition, [...others, ...pages]);
    const permissions = new Permissions(visit.api, visit.people, space);
    const entries: Entry[] = [];
    for (const page of pages.filter(({ status }) => status === "current")) {
      const version = pageVersion(page, comments?.get(page.id) ?? []);
      entries.push({ id: page.id, version, ...(await this.#standing(page, tree, permissions)) });
    }
    return entries;
  }

  async #attachments({ api, edition }: Visit, spaces: Space[]): Promise<Attachment[]> {
    const listed = await api.unlessRefused(
      edition.attachments(spaces),
      "New attachments are not found. Set attachments: false if none are wanted.",
    );
    const found = new Map(listed?.map((attachment) => [attachment.id, attachment]));
    // Data Center lists them from its search index, so absence there does not prove one gone.
    for (const entry of await this.#context.indexed()) {
      if (typeOf(entry) !== "attachment" || found.has(entry.id)) continue;
      const attachment = await edition.attachment(entry.id);
      if (attachment) found.set(attachment.id, attachment);
    }
    return [...found.values()];
  }

  async #pageDocument(visit: Visit, page: Page, listed?: Entry): Promise<Document | null> {
    if (page.status !== "current") return null;
    const unmoved = listed && listed.ancestors?.at(-1) === page.parent?.id;
    const standing = unmoved ? standingOf(listed) : await this.#freshStanding(visit, page);
    if (!standing) return null;
    const comments = this.#options.comments ? await visit.edition.comments(page) : [];
    const text = await pageText(visit.api, page, comments, (id) => this.#nameOf(visit.api, id));
    return { ...text, ...standing };
  }

  async #attachmentDocument(visit: Visit, id: string, listed?: Entry): Promise<Document | null> {
    const attachment = this.#options.attachments && (await visit.edition.attachment(id));
    if (!attachment || !isIndexed(attachment)) return null;
    if (listed?.ancestors?.at(-1) === attachment.page.id) {
      return { ...(await attachmentText(visit.api, attachment)), ...standingOf(listed) };
    }
    const { id: pageId, type } = attachment.page;
    const page = await visit.edition.page(pageId, { type, body: false });
    const standing = page?.status === "current" && (await this.#freshStanding(visit, page));
    if (!standing) return null;
    return { ...(await attachmentText(visit.api, attachment)), ...below(pageId, standing) };
  }

  /** Undefined for a page outside the chosen spaces. */
  async #freshStanding({ api, edition, people }: Visit, page: Page): Promise<Standing | undefined> {
    const keys = this.#options.spaces;
    const spaces = await edition.spaces(keys ? { keys } : { ref: page.spaceRef });
    const space = spaces.find((one) => one.ref === page.spaceRef && this.#isChosen(one));
    if (!space) return undefined;
    const tree = new Tree(edition, page.above ?? []);
    const standing = await this.#standing(page, tree, new Permissions(api, people, space));
    if (standing.warning) await api.requireSignIn();
    return standing;
  }

  async #standing(page: Page, tree: Tree, permissions: Permissions): Promise<Standing> {
    const lineage = await tree.lineage(page);
    const ancestors = [lineage.unreadable ?? [], lineage.ancestors].flat().map(({ id }) => id);
    if (!this.#context.inherit) return { access: OPEN, ancestors };
    const verdict = await permissions.of(page, lineage);
    this.#note(verdict);
    return { ...verdict, ancestors };
  }

  #note({ access }: Standing): void {
    for (const principal of access.flat()) this.#named.add(principal);
  }

  async #nameOf(api: Api, id: string): Promise<string | undefined> {
    if (!this.#names.has(id)) {
      const query = this.#site.isCloud ? { accountId: id } : { key: id };
      const user = await api.unlessRefused(
        api.find<V1User>("/rest/api/user", query),
        "People are mentioned without their names.",
      );
      this.#names.set(id, user?.displayName ?? user?.publicName ?? "");
    }
    return this.#names.get(id) || undefined;
  }
}

async function commentsByPage(
  api: Api,
  space: Space,
): Promise<Map<string, Omit<Comment, "body">[]>> {
  const byPage = new Map<string, Omit<Comment, "body">[]>();
  for (const row of await search(api, space, "comment", ["version", "container"])) {
    const pageId = String(row.container?.id);
    const comments = byPage.get(pageId) ?? [];
    comments.push({ id: row.id, version: row.version.number });
    byPage.set(pageId, comments);
  }
  return byPage;
}

function isIndexed({ status, title }: Attachment): boolean {
  return status === "current" && isConvertible(title);
}

function sameKey(one: string, other: string): boolean {
  return foldName(one) === foldName(other);
}

function standingOf({ access, ancestors, warning }: Standing): Standing {
  return warning ? { access, ancestors, warning } : { access, ancestors };
}

/** An attachment stands where its page does, one step down. */
function below(pageId: string, page: Standing): Standing {
  return { ...standingOf(page), ancestors: [...(page.ancestors ?? []), pageId] };
}
