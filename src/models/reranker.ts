import type { Logger } from "../core/log.js";
import { canRead, type ScriptSupport, scriptsOf } from "../core/scripts.js";
import { fetchModel, type Model } from "./hub.js";
import type { InferencePool } from "./inference.js";
import { readModelFile } from "./model-files.js";

/** Room for a question and a whole passage. */
const MAX_TOKENS = 320;
/** Before this place, BERT's vocabulary holds only special tokens and single characters. */
const FIRST_WORD = 1996;
const COMMON_RANK = 100;
const RARE_RANK = 40_000;

/** A cross-encoder: it reads a question and a text together. */
export class Reranker {
  readonly #model: Model;
  readonly #log: Logger;
  readonly #pool: InferencePool;
  readonly #scripts: ScriptSupport;
  /** Each token's place in the model's list. */
  readonly #vocabulary: Map<string, number>;

  private constructor(model: Model, pool: InferencePool, log: Logger) {
    this.#log = log;
    this.#model = model;
    this.#pool = pool;
    type Definition = { model: { vocab: Record<string, number> | [string, number][] } };
    const { vocab } = readModelFile<Definition>(model.folder, "tokenizer.json").model;
    this.#vocabulary = new Map(
      Array.isArray(vocab) ? vocab.map(([token], at) => [token, at]) : Object.entries(vocab),
    );
    this.#scripts = scriptsOf(this.#vocabulary.keys());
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

  /**
   * From 0 for the commonest English words to 1 for one that is no token. It holds for BERT's
   * vocabulary, which lists its words by frequency.
   */
  rarityOf(word: string): number {
    const rank = (this.#vocabulary.get(word) ?? Infinity) - FIRST_WORD;
    const within = Math.min(Math.max(rank, COMMON_RANK), RARE_RANK);
    return Math.log(within / COMMON_RANK) / Math.log(RARE_RANK / COMMON_RANK);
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
