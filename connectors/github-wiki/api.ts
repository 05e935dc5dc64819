import { z } from "zod";
import { KbError } from "../../src/core/errors.js";
import type { Credentials, GitHubRepository } from "../../src/kit/git/credentials.js";
import { collect, paginate } from "../../src/kit/paginate.js";
import { remedyFor } from "../../src/kit/remedies.js";
import { HttpClient } from "../../src/system/http.js";

const repositorySchema = z.object({
  private: z.boolean(),
  visibility: z.string().optional(),
  has_wiki: z.boolean(),
});
const collaboratorsSchema = z.array(z.object({ id: z.number(), login: z.string() }));

export type Repository = z.infer<typeof repositorySchema>;
export type Collaborator = z.infer<typeof collaboratorsSchema>[number];

const TO_READ =
  "Check repo, and set a token that may read it and is authorised for single sign-on, if in use.";
const TO_LIST_COLLABORATORS =
  "To list collaborators, the token's owner needs write access to the repository and must belong " +
  "to its organisation. A classic token needs the scopes repo and read:org, and an App " +
  "the permission Metadata: read.";

/** One repository in the REST API, which knows who may read a wiki but nothing of its pages. */
export class Api {
  readonly #url: string;
  readonly #http: HttpClient;
  readonly #credentials: Credentials | undefined;

  constructor({ apiUrl, repo }: GitHubRepository, credentials: Credentials | undefined) {
    this.#url = `${apiUrl}/repos/${repo}`;
    this.#credentials = credentials;
    const headers = { accept: "application/vnd.github+json" };
    this.#http = new HttpClient({ origin: apiUrl, headers });
  }

  async repository(signal: AbortSignal): Promise<Repository> {
    const response = await this.#get(this.#url, TO_READ, signal);
    return this.#parse(response, repositorySchema);
  }

  /** Everyone with access: directly, through a team, or as a member or owner of the organisation. */
  collaborators(signal: AbortSignal): Promise<Collaborator[]> {
    const first = `${this.#url}/collaborators?affiliation=all&per_page=100`;
    const listing = paginate(async (url = first) => {
      const response = await this.#get(url, TO_LIST_COLLABORATORS, signal);
      const next = /<([^>]+)>;\s*rel="next"/.exec(response.headers.get("link") ?? "")?.[1];
      return { items: await this.#parse(response, collaboratorsSchema), next };
    });
    return collect(listing);
  }

  async #get(url: string, ifForbidden: string, signal: AbortSignal): Promise<Response> {
    const token = await this.#credentials?.token(signal);
    const headers = token ? { authorization: `Bearer ${token}` } : undefined;
    const response = await this.#http.fetch(url, { headers, signal });
    if (response.ok) return response;
    this.#credentials?.discard();
    const { origin, pathname } = new URL(url);
    const { status, headers: reply } = response;
    const isThrottled = reply.get("x-ratelimit-remaining") === "0" || reply.has("retry-after");
    const remedy = remedyFor(isThrottled && status === 403 ? 429 : status, {
      // GitHub answers 404 for what a token may not see.
      ...{ 403: ifForbidden, 404: ifForbidden, otherwise: "Try again later." },
      429: "The rate limit is used up. Try again later; it is far higher with a token.",
    });
    throw new KbError(`${origin}${pathname} answered ${response.status}. ${remedy}`);
  }

  async #parse<Body>(response: Response, schema: z.ZodType<Body>): Promise<Body> {
    try {
      return schema.parse(await response.json());
    } catch {
      // The parser's own message would quote the body.
      throw new KbError(`${this.#url} did not answer as GitHub's API does. Check url and apiUrl.`);
    }
  }
}
