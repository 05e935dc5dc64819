import { createPrivateKey } from "node:crypto";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { codeOf, KbError, messageOf } from "../../core/errors.js";
import { HttpClient, type HttpRequest } from "../../system/http.js";
import { remedyFor } from "../remedies.js";

export interface GitHubRepository {
  /** Where the REST API starts. */
  apiUrl: string;
  /** As OWNER/NAME. */
  repo: string;
}

interface AppOptions extends GitHubRepository {
  appId: string | number;
  /** PEM text, or a path from `baseDir`. */
  privateKey: string;
  baseDir: string;
}

/** A long fetch must not outlive the token that it began with. */
const RENEW_BEFORE_MS = 10 * 60_000;

const REMEDIES = {
  401: "Check that privateKey belongs to appId, and that this machine's clock is right.",
  403: "Check that the App's installation is not suspended.",
  404: "Install the App on the repository, and check the repository's name.",
  429: "Try again later.",
  otherwise: "Check apiUrl, or try again later.",
};

/** Gets and renews the tokens of a GitHub App's installation, good for one repository only. */
export class GitHubApp {
  readonly #options: AppOptions;
  readonly #http: HttpClient;
  #current: { token: string; expiresAt: string } | undefined;

  constructor(options: AppOptions) {
    this.#options = options;
    this.#http = new HttpClient({ origin: options.apiUrl });
  }

  async token(signal: AbortSignal): Promise<string> {
    if (!this.#current || Date.parse(this.#current.expiresAt) - Date.now() < RENEW_BEFORE_MS) {
      this.#current = await this.#signIn(await this.#readKey(), signal);
    }
    return this.#current.token;
  }

  discard(): void {
    this.#current = undefined;
  }

  async #signIn(
    privateKey: string,
    signal: AbortSignal,
  ): Promise<{ token: string; expiresAt: string }> {
    const { createAppAuth } = await import("@octokit/auth-app");
    const octokit = await import("@octokit/request");
    const { appId, apiUrl } = this.#options;
    const [owner = "", repo = ""] = this.#options.repo.split("/");
    const fetch = (url: string, init: HttpRequest): Promise<Response> =>
      this.#http.fetch(url, { ...init, signal });
    const request = octokit.request.defaults({ baseUrl: apiUrl, request: { fetch } });
    const auth = createAppAuth({ appId, privateKey, request });
    try {
      const headers = { authorization: `bearer ${(await auth({ type: "app" })).token}` };
      const route = "GET /repos/{owner}/{repo}/installation";
      const { data } = await request(route, { owner, repo, headers });
      return await auth({ type: "installation", installationId: data.id, repositoryNames: [repo] });
    } catch (error) {
      signal.throwIfAborted();
      const remedy = remedyFor((error as { status?: number }).status ?? 0, REMEDIES);
      // Without the error as its cause, since that holds the request.
      throw new KbError(
        `GitHub App ${appId} got no token for ${owner}/${repo} from ${apiUrl} ` +
          `(${messageOf(error).slice(0, 200)}). ${remedy}`,
      );
    }
  }

  /** No message repeats the value, which may be a mangled key. */
  async #readKey(): Promise<string> {
    const { privateKey, baseDir } = this.#options;
    try {
      const pem = privateKey.includes("-----BEGIN")
        ? privateKey.replaceAll("\\n", "\n")
        : await readFile(resolve(baseDir, privateKey), "utf8");
      return createPrivateKey(pem).export({ type: "pkcs8", format: "pem" }).toString();
    } catch (error) {
      throw new KbError(
        `Cannot read privateKey (${codeOf(error)}). Give the path of the .pem file that GitHub ` +
          "made for the App, or the whole text of that file with its line breaks.",
      );
    }
  }
}
