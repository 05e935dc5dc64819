import { KbError } from "../../src/core/errors.js";
import { HttpClient, HttpError } from "../../src/system/http.js";
import { isHosted, type Options } from "./options.js";

/** Where API requests go: to the site, or to Atlassian's gateway for a scoped token. */
export interface Route {
  base: string;
  http: HttpClient;
}

const GATEWAY = "https://api.atlassian.com";
const CONCURRENCY = 6;

/** One Confluence site and the way to it. */
export class Site {
  /** The address that people use, with the context path and no final slash. */
  readonly url: string;
  readonly isCloud: boolean;
  readonly #options: Options;
  readonly #direct: Route;
  readonly #anonymous: HttpClient;
  #route: Route | undefined;

  constructor(options: Options) {
    const { origin, pathname } = new URL(options.url);
    this.#options = options;
    this.isCloud = options.email !== undefined;
    this.url = origin + (pathname.replace(/\/+$/, "") || (this.isCloud ? "/wiki" : ""));
    this.#direct = this.#routeTo(this.url);
    this.#anonymous = new HttpClient({ origin, requestsPerSecond: options.requestsPerSecond });
  }

  async route(signal: AbortSignal): Promise<Route> {
    if (!this.#route) {
      const found = await this.#findRoute(signal);
      // Calls that overlap must end up sharing one client, and so one rate limit.
      this.#route ??= found;
    }
    return this.#route;
  }

  /** Whether the API shows this path to somebody who is not signed in. */
  async isPublic(path: string, signal: AbortSignal): Promise<boolean> {
    const response = await this.#anonymous.fetch(this.url + path, { signal });
    return response.ok && /json/.test(response.headers.get("content-type") ?? "");
  }

  async #findRoute(signal: AbortSignal): Promise<Route> {
    const { cloudId, gatewayUrl } = this.#options;
    if (cloudId) return this.#gatewayTo(cloudId);
    if (!gatewayUrl && !isHosted(this.url)) return this.#direct;

    // The site answers 401 to a scoped token, and 403 to a wrong one.
    const whoAmI = new URL(`${this.url}/rest/api/user/current`);
    const { status } = await this.#direct.http.fetch(whoAmI, { signal });
    if (status === 429 || status >= 500) throw new HttpError(whoAmI, status, "");
    if (status !== 401) return this.#direct;

    const tenantInfo = new URL("/_edge/tenant_info", this.url);
    const tenant = await this.#anonymous.json<{ cloudId?: string }>(tenantInfo, { signal });
    if (!tenant.cloudId) throw new KbError(`${tenantInfo} names no site. Set cloudId in kb.yaml.`);
    return this.#gatewayTo(tenant.cloudId);
  }

  #gatewayTo(cloudId: string): Route {
    const gateway = (this.#options.gatewayUrl ?? GATEWAY).replace(/\/+$/, "");
    return this.#routeTo(`${gateway}/ex/confluence/${encodeURIComponent(cloudId)}/wiki`);
  }

  #routeTo(base: string): Route {
    const { email, token, requestsPerSecond } = this.#options;
    const basic = Buffer.from(`${email}:${token}`).toString("base64");
    const http = new HttpClient({
      origin: base,
      headers: { authorization: this.isCloud ? `Basic ${basic}` : `Bearer ${token}` },
      concurrency: CONCURRENCY,
      requestsPerSecond,
    });
    return { base, http };
  }
}
