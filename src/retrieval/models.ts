import type { Config } from "../config/config.js";
import { BusyError, KbError, messageOf } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import type { EmbeddingProfile } from "../core/recipe.js";
import type { Note } from "../core/results.js";
import { Embedder, otherEndpoint } from "../models/embedder.js";
import { InferencePool } from "../models/inference.js";
import { Reranker } from "../models/reranker.js";
import { QuestionEmbedder } from "./question-embedder.js";

const RETRY_AFTER_MS = 15_000;

/** The models that serve questions, loaded when first needed. */
export class Models {
  readonly #config: Config;
  readonly #log: Logger;
  readonly #pool = new InferencePool("questions");
  readonly #loading = new Map<string, Promise<unknown>>();

  constructor(config: Config, log: Logger) {
    this.#config = config;
    this.#log = log;
  }

  /** The model that made the index, whatever kb.yaml now says. */
  async embedder(profile: EmbeddingProfile): Promise<QuestionEmbedder> {
    const { url, apiKey } = this.#config.embedding;
    if (profile.url && !url) throw otherEndpoint(profile);
    const key = JSON.stringify(profile);
    const options = {
      pool: this.#pool,
      purpose: "questions",
      url,
      apiKey,
      log: this.#log,
    } as const;
    // Kept even if measuring fails, so that an endpoint's failures are counted in one place.
    const embedder = await this.#once(`embedder ${key}`, () => Embedder.open(profile, options));
    const retryAfterMs = profile.url ? 0 : RETRY_AFTER_MS;
    return this.#once(`measured ${key}`, () => QuestionEmbedder.measure(embedder), retryAfterMs);
  }

  /** Undefined if there is no name, as when it is turned off. */
  async reranker(name: string | undefined): Promise<Reranker | undefined> {
    if (!name) return undefined;
    return this.#once(`reranker ${name}`, async () => {
      const reranker = await Reranker.open(name, this.#pool, this.#log);
      // One at a time at first, so that only one process converts a new model.
      await reranker.judge("a", ["b"]);
      await reranker.judge("a", Array(this.#pool.size).fill("b"));
      return reranker;
    });
  }

  /** A search goes on without a model that fails. The caller gets a note, and the log the cause. */
  async unlessBroken<Result>(
    work: Promise<Result>,
    notes: Note[],
    loss: string,
  ): Promise<Result | undefined> {
    try {
      return await work;
    } catch (error) {
      if (!(error instanceof KbError) || error instanceof BusyError) throw error;
      this.#log.warn({}, messageOf(error));
      if (notes.some(({ text }) => text === loss)) return undefined;
      notes.push({ kind: "reader", text: loss }, { kind: "operator", text: "kb doctor says why." });
      return undefined;
    }
  }

  close(): void {
    this.#pool.close();
  }

  #once<Model>(
    key: string,
    load: () => Promise<Model>,
    retryAfterMs = RETRY_AFTER_MS,
  ): Promise<Model> {
    let loading = this.#loading.get(key);
    if (!loading) {
      loading = load();
      this.#loading.set(key, loading);
      loading.catch(() => setTimeout(() => this.#loading.delete(key), retryAfterMs).unref());
    }
    return loading as Promise<Model>;
  }
}
