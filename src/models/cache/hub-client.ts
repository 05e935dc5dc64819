import { createWriteStream } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { HubApiError, listFiles, modelInfo } from "@huggingface/hub";
import { KbError } from "../../core/errors.js";
import type { Logger } from "../../core/log.js";
import {
  type HttpRequest,
  proxiedFetch,
  retryAfterSeconds,
  TRANSIENT_STATUSES,
} from "../../system/http.js";
import { digest } from "./file-facts.js";
import { type HubFile, hasContent, type Manifest } from "./manifest.js";

const RETRIES = 4;
/** The hub counts requests in periods of five minutes. */
const LONGEST_WAIT_SECONDS = 300;

/** One model's repository on the hub, or on the mirror that HF_ENDPOINT names. */
export class HubClient {
  readonly #repo: string;
  readonly #log: Logger;
  readonly #hubUrl = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/$/, "");
  readonly #closed = new AbortController();

  constructor(repo: string, log: Logger) {
    this.#repo = repo;
    this.#log = log;
  }

  /** The commit that a branch, tag or commit names, and every file in it. */
  async list(reference: string): Promise<Manifest> {
    const hub = { hubUrl: this.#hubUrl, fetch: this.#fetch };
    const { sha: revision } = await modelInfo({
      ...hub,
      name: this.#repo,
      revision: reference,
      additionalFields: ["sha"],
    });
    const files: HubFile[] = [];
    for await (const entry of listFiles({ ...hub, repo: this.#repo, revision, recursive: true })) {
      const { type, path, size, lfs, oid = "" } = entry;
      if (type === "file") files.push({ path, size, hash: lfs?.oid ?? oid });
    }
    return { revision, files };
  }

  /** `target` appears only once its size and hash are right. */
  async download(file: HubFile, revision: string, target: string): Promise<void> {
    const wrong = new KbError(`${file.path} arrived with the wrong size or hash`);
    async function* bounded(parts: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
      let received = 0;
      for await (const part of parts) {
        received += part.length;
        if (received > file.size) throw wrong;
        yield part;
      }
    }

    const partial = `${target}.${crypto.randomUUID()}.partial`;
    await mkdir(dirname(target), { recursive: true });
    try {
      await pipeline(bounded(this.#content(file, revision)), createWriteStream(partial));
      if (!(await hasContent(partial, file, (path) => digest(path, "sha256")))) throw wrong;
      await rename(partial, target);
    } finally {
      await rm(partial, { force: true });
    }
  }

  /** Drops any answer that was left unread. */
  close(): void {
    this.#closed.abort();
  }

  /** Not the library's `downloadFile`, which fails on a mirror that sends no ETag or no ranges. */
  async *#content({ path }: HubFile, revision: string): AsyncGenerator<Uint8Array> {
    const encoded = path.split("/").map(encodeURIComponent).join("/");
    const urlAt = (name: string): string =>
      `${this.#hubUrl}/${this.#repo}/resolve/${name}/${encoded}`;
    let response = await this.#fetch(urlAt(revision));
    if (response.status === 404) {
      // Some mirrors hold only the main branch. The hash shows whether its file is the same.
      response = await this.#fetch(urlAt("main"));
    }
    if (!response.ok) throw new HubApiError(response.url, response.status);
    yield* response.body ?? [];
  }

  // The token is added here because the library refuses those of mirrors, which lack "hf_".
  readonly #fetch = (async (url: string | URL, request: HttpRequest = {}) => {
    const token = process.env.HF_TOKEN?.trim();
    const isHub = new URL(url).origin === new URL(this.#hubUrl).origin;
    const authorization = token && isHub ? { authorization: `Bearer ${token}` } : undefined;
    const headers = { ...request.headers, ...authorization };
    const response = await this.#persist(url, { ...request, headers });
    if (response.ok && response.headers.get("content-type")?.startsWith("text/html")) {
      throw new KbError("a web page came instead, probably from a proxy or a sign-in portal");
    }
    return response;
  }) as typeof fetch;

  /** The last response. Not by `HttpClient`, which would hold a whole file in memory. */
  async #persist(url: string | URL, request: HttpRequest): Promise<Response> {
    const { signal } = this.#closed;
    for (let retry = 0; ; retry++) {
      const response = await proxiedFetch(url, { ...request, signal });
      const { status, headers, body } = response;
      const seconds = retryAfterSeconds(headers.get("retry-after")) ?? 2 ** retry;
      const mayPass = TRANSIENT_STATUSES.has(status) && seconds <= LONGEST_WAIT_SECONDS;
      if (!mayPass || retry === RETRIES) return response;
      await body?.cancel();
      this.#log.warn({}, `The hub answered ${status}. Trying again in ${Math.ceil(seconds)} s.`);
      await sleep(seconds * 1000, undefined, { signal });
    }
  }
}
