import { KbError } from "../../src/core/errors.js";
import type { Download } from "../../src/kit/attachments.js";
import { collect, paginate } from "../../src/kit/paginate.js";
import { remedyFor } from "../../src/kit/remedies.js";
import { HttpError } from "../../src/system/http.js";
import type { Site } from "./site.js";

export type Query = Record<string, string | number | string[] | undefined>;

export interface Results<Row> {
  results: Row[];
  limit?: number;
  _links?: { next?: string };
}

const SMALL_LIMIT = 25;
const MOST_EMPTY_PAGES = 10;

/** The requests of one listing or fetch. Paths start after the context path. */
export class Api {
  readonly site: Site;
  readonly signal: AbortSignal;
  readonly #warn: (message: string) => void;
  readonly #warned = new Set<string>();

  constructor(site: Site, signal: AbortSignal, warn: (message: string) => void) {
    this.site = site;
    this.signal = signal;
    this.#warn = warn;
  }

  async get<Body>(path: string, query: Query | URLSearchParams = {}): Promise<Body> {
    const { base, http } = await this.site.route(this.signal);
    const url = new URL(base + path);
    url.search = String(query instanceof URLSearchParams ? query : parametersOf(query));
    try {
      return await http.json<Body>(url, { signal: this.signal });
    } catch (error) {
      if (error instanceof HttpError) error.message += ` ${adviceOn(error)}`;
      throw error;
    }
  }

  /** Undefined for a 404, which is also Cloud's answer to a revoked token: see `requireSignIn`. */
  async find<Body>(path: string, query: Query = {}): Promise<Body | undefined> {
    try {
      return await this.get<Body>(path, query);
    } catch (error) {
      if (error instanceof HttpError && error.status === 404) return undefined;
      throw error;
    }
  }

  async post<Body>(path: string, payload: unknown): Promise<Body> {
    const { base, http } = await this.site.route(this.signal);
    return http.json<Body>(base + path, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(payload),
      signal: this.signal,
    });
  }

  async locate(path: string): Promise<Download> {
    const { base, http } = await this.site.route(this.signal);
    return { http, address: base + path, signal: this.signal };
  }

  /**
   * Every row of a listing. `unlinked` is for those that may omit their next link, and `most` for
   * those that cannot be read beyond so many rows.
   */
  async all<Row>(
    path: string,
    query: Query,
    { unlinked = false, most = Infinity } = {},
  ): Promise<Row[]> {
    const { base } = await this.site.route(this.signal);
    let previous = "";
    let emptyPages = 0;

    const rows = paginate<Row>(async (cursor) => {
      const sent = cursor ? new URLSearchParams(cursor) : parametersOf(query);
      const { results, _links } = await this.#page<Row>(path, sent);
      const link = _links?.next ? this.#linked(_links.next, base) : undefined;
      const next = followingQuery(sent, link);
      if (link?.has("cursor")) return { items: results, next: String(next) };

      const fingerprint = JSON.stringify(results);
      const repeated = results.length > 0 && fingerprint === previous;
      previous = fingerprint;
      // Handing back the same cursor makes `paginate` report the loop.
      if (repeated) return { items: [], next: link && cursor };

      // Data Center can link to too low a start, and can link on past the end.
      const start = Number(sent.get("start"));
      const nextStart = Math.max(Number(link?.get("start") ?? 0), start + results.length);
      emptyPages = results.length === 0 ? emptyPages + 1 : 0;
      const goesOn = (link || unlinked) && nextStart > start && emptyPages < MOST_EMPTY_PAGES;
      next.set("start", String(nextStart));
      return { items: results, next: goesOn && nextStart < most ? String(next) : undefined };
    });
    return collect(rows);
  }

  /** A bad token can look like an empty site or a missing page, so absence needs this proof. */
  async requireSignIn(): Promise<void> {
    let answer = "It treats the request as anonymous.";
    try {
      const user = await this.get<{ type?: string }>("/rest/api/user/current");
      if (user.type === "known") return;
    } catch (error) {
      if (!isRefusal(error)) throw error;
      if (error.status === 404) {
        throw new KbError(
          `There is no Confluence API at ${this.site.url}. Check url: ` +
            "it ends in /wiki on Cloud, and in the context path, if any, on Data Center.",
        );
      }
      if (lacksScope(error)) throw error;
      answer = `It answered ${error.status}.`;
    }
    const remedy = this.site.isCloud
      ? "Check email and token, and that the token has not expired. A scoped token may need cloudId."
      : "Check that the personal access token has not expired. For Cloud, set email too.";
    throw new KbError(`${this.site.url} does not accept the token. ${answer} ${remedy}`);
  }

  /** Undefined if the site refuses `reading`, with a warning that ends in the consequence. */
  async unlessRefused<Value>(
    reading: Promise<Value>,
    consequence: string,
  ): Promise<Value | undefined> {
    try {
      return await reading;
    } catch (error) {
      if (!isRefusal(error)) throw error;
      if (!this.#warned.has(consequence)) {
        await this.requireSignIn();
        this.#warned.add(consequence);
        this.#warn(`${error.message} ${consequence}`);
      }
      return undefined;
    }
  }

  warnOnce(message: string): void {
    if (!this.#warned.has(message)) this.#warn(message);
    this.#warned.add(message);
  }

  async #page<Row>(path: string, query: URLSearchParams): Promise<Results<Row>> {
    let page: Results<Row>;
    try {
      page = await this.get(path, query);
    } catch (error) {
      // Large expanded pages time out on a busy server, where small ones pass.
      const overloaded = error instanceof HttpError && [500, 504].includes(error.status);
      const large = query.has("expand") && Number(query.get("limit")) > SMALL_LIMIT;
      if (!overloaded || !large) throw error;
      this.warnOnce(`${error.message} Asking for ${SMALL_LIMIT} rows at a time instead.`);
      query.set("limit", String(SMALL_LIMIT));
      page = await this.get(path, query);
    }
    if (!Array.isArray(page?.results)) {
      throw new KbError(`${this.site.url}${path} did not answer with a list. Check url.`);
    }
    return page;
  }

  /** Only a link's query is used: v2 links include the context path, and v1 links omit it. */
  #linked(next: string, base: string): URLSearchParams {
    const { origin, searchParams } = new URL(next, base);
    if (![base, this.site.url].some((own) => new URL(own).origin === origin)) {
      throw new KbError(
        `${this.site.url} linked to ${origin}, which is not sent its token. ` +
          "If the site has moved, change url in kb.yaml.",
      );
    }
    return searchParams;
  }
}

/** An answer that says no, as opposed to a fault that may pass. */
export function isRefusal(error: unknown): error is HttpError {
  return error instanceof HttpError && [400, 401, 403, 404, 410].includes(error.status);
}

/** Any fault of the site's, except throttling: that says nothing about what was asked for. */
export function isUnreadable(error: unknown): error is KbError {
  return error instanceof KbError && !(error instanceof HttpError && error.status === 429);
}

function lacksScope(error: HttpError): boolean {
  return error.status === 401 && error.body.includes("scope does not match");
}

function adviceOn(error: HttpError): string {
  if (lacksScope(error)) {
    return "The token lacks a scope. Make one with all that docs/connectors/confluence.md lists.";
  }
  return remedyFor(error.status, { otherwise: "Check the token, and what its account may view." });
}

function parametersOf(query: Query): URLSearchParams {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    for (const one of [value ?? []].flat()) parameters.append(name, String(one));
  }
  return parameters;
}

/** Next links are known to drop parameters, so those of the last request stay. */
function followingQuery(sent: URLSearchParams, link?: URLSearchParams): URLSearchParams {
  const next = new URLSearchParams(link);
  for (const [name, value] of sent) {
    if (!link?.has(name)) next.append(name, value);
  }
  return next;
}
