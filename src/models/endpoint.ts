import { KbError } from "../core/errors.js";
import type { HttpClient } from "../system/http.js";

export interface EndpointAddress {
  /** Up to and including `/v1`. It may have a query. */
  url: string;
  apiKey?: string;
}

export interface EndpointOptions extends EndpointAddress {
  timeoutMs: number;
  retries: number;
  concurrency?: number;
}

/** An answer other than 2xx, with the endpoint's own reason. */
export class EndpointError extends KbError {
  readonly status: number;
  /** The status and the reason, without the remedy. */
  readonly answer: string;

  constructor(status: number, answer: string) {
    super(`${answer} Check its url, model and apiKey in kb.yaml.`);
    this.status = status;
    this.answer = answer;
  }
}

const LONGEST_REASON = 300;

/** An OpenAI-compatible API: Ollama, llama.cpp, or a hosted one. */
export class Endpoint {
  readonly #options: EndpointOptions;
  #client: HttpClient | undefined;

  constructor(options: EndpointOptions) {
    this.#options = options;
  }

  async post<Reply>(path: string, body: object, signal?: AbortSignal): Promise<Reply> {
    const { HttpClient, HttpError } = await import("../system/http.js");
    const { apiKey, timeoutMs, retries, concurrency } = this.#options;
    const url = new URL(this.#options.url);
    // Azure's portal shows the address with the operation in it.
    url.pathname = `${url.pathname.replace(/\/$/, "").replace(new RegExp(`/${path}$`), "")}/${path}`;
    this.#client ??= new HttpClient({
      origin: url.origin,
      headers: apiKey ? keyHeader(url, apiKey) : {},
      requestsPerSecond: 100,
      concurrency,
      timeoutMs,
      retries,
    });
    // A long Retry-After must not hold a caller for longer than its attempts could take.
    const deadline = AbortSignal.timeout(timeoutMs * (retries + 1) + 1000);
    try {
      return await this.#client.json(url, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(body),
        signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
      });
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof HttpError) {
        const reason = printableReason(error.body, url, apiKey);
        const answer = `${withoutQuery(url.href)} answered ${error.status}${reason && `: ${reason}`}.`;
        throw new EndpointError(error.status, answer);
      }
      if (error instanceof KbError) throw error;
      throw new KbError(`${url.origin} did not answer in time.`, { cause: error });
    }
  }
}

/** For the store and for messages: a query may hold a key. */
export function withoutQuery(url: string): string {
  return url.replace(/[?#].*/s, "");
}

/** Azure OpenAI's dated API takes a bearer token for one of Entra ID, so a key has its own header. */
function keyHeader(url: URL, key: string): Record<string, string> {
  return url.searchParams.has("api-version")
    ? { "api-key": key }
    : { authorization: `Bearer ${key}` };
}

/** Some endpoints repeat the key that they refuse. */
function printableReason(body: string, url: URL, apiKey = ""): string {
  const inQuery = [...url.searchParams].filter(([name]) => name !== "api-version");
  const secrets = [apiKey, ...inQuery.flatMap(([, value]) => [value, encodeURIComponent(value)])];
  let reason = reasonIn(body);
  for (const secret of secrets.filter(({ length }) => length > 3))
    reason = reason.replaceAll(secret, "…");
  const line = reason.replace(/[\s\p{Cc}]+/gu, " ").trim();
  return line.slice(0, LONGEST_REASON).replace(/\.$/, "");
}

/** OpenAI, Azure and llama.cpp write `error.message`, Ollama `error`, and FastAPI servers `detail`. */
function reasonIn(body: string): string {
  try {
    const [reply] = [JSON.parse(body)].flat();
    const reason = reply.error?.message ?? reply.error ?? reply.message ?? reply.detail ?? reply;
    return typeof reason === "string" ? reason : JSON.stringify(reason);
  } catch {
    // Plain text is the reason itself. A gateway's web page adds nothing to its status.
    return body.trimStart().startsWith("<") ? "" : body;
  }
}
