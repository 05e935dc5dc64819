import type { HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { listen } from "../support/loopback.js";
import { scopesFor } from "./confluence-scopes.js";
import { notFound, v1Routes } from "./confluence-v1.js";
import { v2Routes } from "./confluence-v2.js";
import { Wiki } from "./confluence-wiki.js";

export type { Content, Grant, SpaceViewers } from "./confluence-wiki.js";

export type EditionName = "cloud" | "data-center";

export interface Fault {
  /** Tested against the path and query. Left out, any request matches. */
  match?: RegExp;
  /** A status, a connection cut, or an answer of one's own. */
  answer: number | "cut" | (() => Response);
  /** Seconds, for Retry-After. */
  retryAfter?: number;
  /** Defaults to once. */
  times?: number;
}

const EMAIL = "connector@example.com";
const TOKEN = "fake-confluence-token";
const CLOUD_ID = "0a1b-2c3d";

/** Confluence on loopback. Edit it through the methods of `Wiki`. */
export class FakeConfluence extends Wiki {
  /** With the context path. */
  url = "";
  /** Stands in for api.atlassian.com. */
  gatewayUrl = "";
  readonly cloudId = CLOUD_ID;
  readonly requests: { method: string; url: URL; authorization: string | null }[] = [];
  /** Lower it for short pages. */
  pageSize = 250;
  /** The token no longer works. */
  revoked = false;
  /** The token works at the gateway only. */
  scoped = false;
  /** The scopes of a scoped token. Left out, it has all. */
  scopes: string[] | undefined;
  /** The requests that were refused for want of a scope. */
  readonly outOfScope: string[] = [];
  #faults: (Fault & { times: number })[] = [];
  #servers: { close(): Promise<void> }[] = [];

  static async start(edition: EditionName = "cloud") {
    const fake = new FakeConfluence(edition === "cloud");
    await fake.#listen();
    return fake;
  }

  /** The source's keys in kb.yaml, other than `type`. */
  get options() {
    return { url: this.url, token: TOKEN, ...(this.cloud && { email: EMAIL }) };
  }

  fail(fault: Fault) {
    this.#faults.push({ times: 1, ...fault });
  }

  clearFaults() {
    this.#faults = [];
  }

  async close() {
    await Promise.all(this.#servers.map((server) => server.close()));
  }

  async #listen() {
    const context = this.cloud ? "/wiki" : "/confluence";
    const site = new Hono();
    const elsewhere = new Hono();
    const servers = await Promise.all(
      [site, elsewhere].map((app) =>
        listen((request, bindings) => this.#intercept(request, bindings) ?? app.fetch(request)),
      ),
    );
    this.#servers = servers;
    this.url = servers[0]!.url + context;
    this.gatewayUrl = servers[1]!.url;

    site.get("/_edge/tenant_info", (c) => c.json({ cloudId: CLOUD_ID }));
    site.route(context, this.#api(false));
    elsewhere.get("/media/:id", (c) => this.#file(c.req.param("id")));
    elsewhere.route(`/ex/confluence/${CLOUD_ID}/wiki`, this.#api(true));
  }

  #api(atGateway: boolean) {
    const app = new Hono();
    const expected = this.cloud ? `Basic ${btoa(`${EMAIL}:${TOKEN}`)}` : `Bearer ${TOKEN}`;
    app.use(async (c, next) => {
      const given = c.req.header("authorization");
      if (given && this.scoped && !atGateway) return c.html("<h1>Unauthorized</h1>", 401);
      if (given === expected && !this.revoked) {
        const { scopes } = this;
        if (!scopes || scopesFor(c.req.path).every((one) => scopes.includes(one))) return next();
        this.outOfScope.push(c.req.path);
        return c.json({ code: 401, message: "Unauthorized; scope does not match" }, 401);
      }
      if (!given && this.#isPublicSpace(c.req.path)) return c.json({});
      if (this.cloud) return c.req.path.includes("/api/v2/") ? notFound(c) : c.json({}, 403);
      // Data Center serves a bad token as it would an anonymous visitor.
      if (c.req.path.endsWith("/user/current")) return c.json({ type: "anonymous" });
      return /\/(space|scan|search)$/.test(c.req.path) ? c.json({ results: [] }) : notFound(c);
    });
    app.route("/rest/api", v1Routes(this, this, `${this.gatewayUrl}/media`));
    if (this.cloud) return app.route("/api/v2", v2Routes(this, this));

    app.get("/download/attachments/:page/:id", (c) => this.#file(c.req.param("id")));
    app.get("/rest/mobile/1.0/profile/:login", (c) =>
      c.json({ email: this.users.get(c.req.param("login").replace("login-", ""))?.email }),
    );
    app.post("/rpc/json-rpc/confluenceservice-v2", async (c) => {
      const [key] = (await c.req.json()).params;
      const { users = [], groups = [], anonymous } = this.spaces.get(key)!.viewers;
      const spacePermissions = [
        ...users.map((id) => ({ userName: `login-${id}`, groupName: null })),
        ...groups.map((groupName) => ({ userName: null, groupName })),
        ...(anonymous ? [{ userName: null, groupName: null }] : []),
      ];
      return c.json({ result: [{ type: "VIEWSPACE", spacePermissions }] });
    });
    return app;
  }

  #file(id: string) {
    return new Response(this.get(id).bytes, {
      headers: { "content-type": "application/octet-stream" },
    });
  }

  #isPublicSpace(path: string) {
    const ref = /\/spaces?\/([^/]+)$/.exec(path)?.[1];
    const space = [...this.spaces.values()].find(({ id, key }) => ref === id || ref === key);
    return this.allowsAnonymous && space?.viewers.anonymous;
  }

  #intercept(request: Request, { outgoing }: HttpBindings) {
    const url = new URL(request.url);
    this.requests.push({
      method: request.method,
      url,
      authorization: request.headers.get("authorization"),
    });
    const fault = this.#faults.find(
      ({ match, times }) => times > 0 && (match?.test(url.pathname + url.search) ?? true),
    );
    if (!fault) return undefined;
    fault.times--;
    if (typeof fault.answer === "function") return fault.answer();
    if (fault.answer === "cut") {
      outgoing.destroy();
      return new Response();
    }
    const headers =
      fault.retryAfter === undefined ? undefined : { "retry-after": `${fault.retryAfter}` };
    return Response.json({ message: "Injected fault" }, { status: fault.answer, headers });
  }
}
