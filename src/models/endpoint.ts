import { KbError } from "../core/errors.js";
import type { HttpClient } from "../kit/http.js";

export interface EndpointOptions {
  /** Up to and including `/v1`. */
  url: string;
  apiKey?: string;
  timeoutMs: number;
  retries: number;
}

/** An OpenAI-compatible API: Ollama, llama.cpp, or a hosted one. */
export class Endpoint {
  readonly #options: EndpointOptions;
  #client: HttpClient | undefined;

  constructor(options: EndpointOptions) {
    this.#options = options;
  }

  async post<Reply>(path: string, body: object, signal?: AbortSignal): Promise<Reply> {
    const { HttpClient, HttpError } = await import("../kit/http.js");
    const { url, apiKey, timeoutMs, retries } = this.#options;
    this.#client ??= new HttpClient({
      origin: url,
      headers: apiKey ? { authorization: `Bearer ${apiKey}` } : {},
      requestsPerSecond: 100,
      timeoutMs,
      retries,
    });
    // A long Retry-After must not hold a caller for longer than its attempts could take.
    const deadline = AbortSignal.timeout(timeoutMs * (retries + 1) + 1000);
    try {
      return await this.#client.json(`${url.replace(/\/$/, "")}/${path}`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(body),
        signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
      });
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof HttpError) {
        throw new KbError(`${error.message} Check its url, model and apiKey in kb.yaml.`);
      }
      if (error instanceof KbError) throw error;
      throw new KbError(`${new URL(url).origin} did not answer in time.`, { cause: error });
    }
  }
}
