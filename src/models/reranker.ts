import type { Logger } from "../core/log.js";
import { canRead, type ScriptSupport } from "../core/scripts.js";
import { fetchModel, type Model } from "./hub.js";
import type { InferencePool } from "./inference.js";
import { knownOf } from "./known.js";
import { scriptsIn } from "./vocabulary/facts.js";

/** Room for a question and a whole passage. */
const MAX_TOKENS = 320;

/** A cross-encoder: it reads a question and a text together. */
export class Reranker {
  readonly #model: Model;
  readonly #log: Logger;
  readonly #pool: InferencePool;
  readonly #scripts: ScriptSupport;

  private constructor(model: Model, scripts: ScriptSupport, pool: InferencePool, log: Logger) {
    this.#log = log;
    this.#model = model;
    this.#pool = pool;
    this.#scripts = scripts;
  }

  static async open(name: string, pool: InferencePool, log: Logger): Promise<Reranker> {
    const model = await fetchModel(name, log);
    return new Reranker(model, knownOf(name).reads ?? (await scriptsIn(model.folder)), pool, log);
  }

  get name(): string {
    return this.#model.name;
  }

  reads(text: string): boolean {
    return canRead(this.#scripts, text);
  }

  /** For each text, the logit that it answers the query. */
  async judge(query: string, texts: string[], signal?: AbortSignal): Promise<number[]> {
    const task = {
      kind: "judge",
      model: this.#model,
      query,
      texts,
      maxTokens: MAX_TOKENS,
    } as const;
    const { logitScale = 1 } = knownOf(this.name);
    const logits = await this.#pool.run<number>(task, this.#log, signal);
    return logits.map((logit) => logit * logitScale);
  }
}
