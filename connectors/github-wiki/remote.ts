import { devNull } from "node:os";
import pRetry from "p-retry";
import { KbError } from "../../src/core/errors.js";
import type { Addresses } from "./addresses.js";
import { type GitCall, GitError, git } from "./git.js";
import { transportTo } from "./transport.js";

/** GitHub gives git the same answer for a missing, forbidden, disabled or never-written wiki. */
export class RefusedError extends KbError {
  override name = "RefusedError";
}

const REFUSED =
  /not found|not exported|could not read Username|Authentication failed|error: 40[13]/;
const TRANSIENT = /error: (408|429|5\d\d)|RPC failed|early EOF|Empty reply|reset by peer|hung up/;

const REMEDIES: [symptom: RegExp, remedy: string][] = [
  [/certificate/i, "For a private certificate authority, set NODE_EXTRA_CA_CERTS to its PEM file."],
  [
    /error: 30\d/,
    "It has moved, and the token follows no redirect. Change its address in kb.yaml.",
  ],
  [/error: (408|429|5\d\d)/, "The server is busy or failing. Try again later."],
  [/not appear to be a git repository/, "Check remote in kb.yaml."],
  [/publickey|Host key/, "Check that ssh reaches the host without asking anything."],
  [/No space left|Permission denied|Read-only/, "Check the store's free space and permissions."],
];

/** The wiki's repository on the server. */
export class Remote {
  readonly #url: string;
  readonly #token: string | undefined;
  readonly #cacheDir: string;

  constructor({ remote, remoteToken }: Addresses, cacheDir: string) {
    this.#url = remote;
    this.#token = remoteToken;
    this.#cacheDir = cacheDir;
  }

  /** The latest commit of the default branch. It needs no clone. */
  async head(signal: AbortSignal): Promise<string> {
    // The null device keeps out the settings of a repository around the working directory.
    const call = { gitDir: devNull, signal, timeoutMs: 120_000 };
    const refs = await this.#git(["ls-remote", "--", this.#url, "HEAD"], call);
    const commit = /^(\w+)\tHEAD$/m.exec(refs)?.[1];
    if (commit) return commit;
    throw new KbError(
      `The wiki at ${this.#url} is empty: its default branch has no commit. ` +
        "Save a first page, or check which branch is the default.",
    );
  }

  /** Moves `ref` to the default branch, also after a force-push. */
  async fetchInto(gitDir: string, ref: string, signal: AbortSignal): Promise<void> {
    const flags = ["--quiet", "--no-tags", "--no-write-fetch-head", "--update-shallow"];
    await this.#git(["fetch", ...flags, "--", this.#url, `+HEAD:${ref}`], { gitDir, signal });
  }

  async #git(args: string[], call: GitCall): Promise<string> {
    const transport = await transportTo(this.#url, this.#token, this.#cacheDir);
    // Housekeeping in the background would hold locks that the next fetch takes for stale.
    transport.config.push(["gc.autoDetach", "false"], ["maintenance.autoDetach", "false"]);
    try {
      const output = await pRetry(() => git(args, { ...call, ...transport }), {
        retries: 3,
        minTimeout: 200,
        randomize: true,
        signal: call.signal,
        shouldRetry: ({ error }) => TRANSIENT.test(error.message),
      });
      return output.toString();
    } catch (error) {
      throw error instanceof GitError ? this.#withRemedy(error) : error;
    }
  }

  #withRemedy({ message }: GitError): KbError {
    const failure = `Cannot read the wiki at ${this.#url} (${message}).`;
    if (REFUSED.test(message)) return new RefusedError(failure);
    const remedy = REMEDIES.find(([symptom]) => symptom.test(message))?.[1];
    return new KbError(
      `${failure} ${remedy ?? "Check the address, and HTTPS_PROXY if you need a proxy."}`,
    );
  }
}
