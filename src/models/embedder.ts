import { KbError } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import type { EmbeddingChoice, EmbeddingProfile } from "../core/recipe.js";
import { Endpoint } from "./endpoint.js";
import { fetchModel, type ModelFolder } from "./hub.js";
import type { InferencePool, Purpose } from "./inference.js";
import { WordTokenizer } from "./tokenizer.js";

const ENDPOINT_BATCH = 32;

export interface EmbedderOptions {
  pool: InferencePool;
  purpose: Purpose;
  apiKey?: string;
  log: Logger;
}

/** Turns text into vectors of unit length, with a local model or an endpoint. */
export class Embedder {
  readonly profile: EmbeddingProfile;
  readonly #options: EmbedderOptions;
  readonly #backend: Endpoint | ModelFolder;
  #tokenizer: WordTokenizer | undefined;

  private constructor(
    profile: EmbeddingProfile,
    options: EmbedderOptions,
    backend: Endpoint | ModelFolder,
  ) {
    this.profile = profile;
    this.#options = options;
    this.#backend = backend;
  }

  static async open(profile: EmbeddingProfile, options: EmbedderOptions): Promise<Embedder> {
    const backend = profile.url
      ? embeddingEndpoint(profile.url, options.apiKey, options.purpose)
      : await fetchModel(profile.model, options.log);
    return new Embedder(profile, options, backend);
  }

  /** The most tokens that a passage may have, after the model's prefix. */
  get maxTokens(): number {
    return this.profile.maxTokens - this.count(this.profile.passagePrefix);
  }

  count(text: string): number {
    // An endpoint's tokenizer is unknown. Three bytes a token errs on the safe side for most.
    if (this.#backend instanceof Endpoint) return Math.ceil(Buffer.byteLength(text) / 3);
    this.#tokenizer ??= new WordTokenizer(this.#backend.folder);
    return this.#tokenizer.count(text);
  }

  queries(texts: string[], signal?: AbortSignal): Promise<Float32Array[]> {
    return this.#embed(
      texts.map((text) => this.profile.queryPrefix + text),
      signal,
    );
  }

  passages(texts: string[], signal?: AbortSignal): Promise<Float32Array[]> {
    return this.#embed(
      texts.map((text) => this.profile.passagePrefix + text),
      signal,
    );
  }

  async #embed(texts: string[], signal?: AbortSignal): Promise<Float32Array[]> {
    const model = this.#backend;
    if (model instanceof Endpoint) return embedAtEndpoint(model, this.profile, texts, signal);
    const { maxTokens, pooling } = this.profile;
    const task = { kind: "embed", model, texts, maxTokens, pooling } as const;
    return checked(await this.#options.pool.run<Float32Array>(task, signal), this.profile);
  }
}

export function embeddingEndpoint(
  url: string,
  apiKey: string | undefined,
  purpose: Purpose,
): Endpoint {
  const patience =
    purpose === "indexing" ? { timeoutMs: 120_000, retries: 4 } : { timeoutMs: 10_000, retries: 1 };
  return new Endpoint({ url, apiKey, ...patience });
}

export async function embedAtEndpoint(
  endpoint: Endpoint,
  choice: EmbeddingChoice,
  texts: string[],
  signal?: AbortSignal,
): Promise<Float32Array[]> {
  type Reply = { data?: { index: number; embedding: number[] }[] };
  const vectors: Float32Array[] = [];
  for (let start = 0; start < texts.length; start += ENDPOINT_BATCH) {
    const input = texts.slice(start, start + ENDPOINT_BATCH);
    const { data } = await endpoint.post<Reply>(
      "embeddings",
      { model: choice.model, input },
      signal,
    );
    if (data?.length !== input.length || !data.every((row) => Array.isArray(row.embedding))) {
      throw new KbError("The embedding endpoint did not return one vector a text. Check its url.");
    }
    for (const { embedding } of data.toSorted((a, b) => a.index - b.index)) {
      const length = Math.hypot(...embedding);
      vectors.push(Float32Array.from(embedding, (value) => value / length));
    }
  }
  return checked(vectors, choice);
}

/** LanceDB would pad a short vector with zeros and say nothing. */
function checked(vectors: Float32Array[], { model, dimensions }: EmbeddingChoice): Float32Array[] {
  for (const vector of vectors) {
    if (dimensions !== undefined && vector.length !== dimensions) {
      throw new KbError(
        `${model} gave a vector of ${vector.length} dimensions where ${dimensions} were expected. ` +
          "If the model has changed, set embedding.dimensions to match and run kb sync.",
      );
    }
    if (!vector.every(Number.isFinite))
      throw new KbError(`${model} gave an empty or invalid vector.`);
  }
  return vectors;
}
