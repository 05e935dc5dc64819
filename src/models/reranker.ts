import type { Logger } from "../core/log.js";
import { canRead, type ScriptSupport, scriptsOf } from "../core/scripts.js";
import { fetchModel, type Model } from "./hub.js";
import type { InferencePool } from "./inference.js";
import { readModelFile } from "./model-files.js";

/** Room for a question and a whole passage. */
const MAX_TOKENS = 320;

/** A cross-encoder: it reads a question and a text together. */
export class Reranker {
  readonly #model: Model;
  readonly #log: Logger;
  readonly #pool: InferencePool;
  readonly #scripts: ScriptSupport;
  readonly #vocabulary: Set<string>;

  private constructor(model: Model, pool: InferencePool, log: Logger) {
    this.#log = log;
    this.#model = model;
    this.#pool = pool;
    type Definition = { model: { vocab: Record<string, number> | [string, number][] } };
    const { vocab } = readModelFile<Definition>(model.folder, "tokenizer.json").model;
    const tokens = Array.isArray(vocab) ? vocab.map(([token]) => token) : Object.keys(vocab);
    this.#vocabulary = new Set(tokens);
    this.#scripts = scriptsOf(tokens);
  }

  static async open(model: string, pool: InferencePool, log: Logger): Promise<Reranker> {
    return new Reranker(await fetchModel(model, log), pool, log);
  }

  reads(text: string): boolean {
    return canRead(this.#scripts, text);
  }

  /** True of common words, which are single tokens. */
  knows(word: string): boolean {
    return this.#vocabulary.has(word);
  }

  /** For each text, the logit that it answers the query. */
  judge(query: string, texts: string[], signal?: AbortSignal): Promise<number[]> {
    const task = {
      kind: "judge",
      model: this.#model,
      query,
      texts,
      maxTokens: MAX_TOKENS,
    } as const;
    return this.#pool.run(task, this.#log, signal);
  }
}
