import { KbError } from "../../core/errors.js";
import type { Pooling } from "../../core/recipe.js";
import { POOLED_OUTPUT } from "../conventions.js";
import type { WordTokenizer } from "../tokenizer.js";
import type { Output, Session } from "./session.js";

/**
 * A loaded model. Its calls block the thread, so only an inference process makes them. Texts run
 * one at a time: batches are no faster on a CPU, and 8-bit results would depend on the batch.
 */
export class Encoder {
  readonly #session: Session;
  readonly #tokenizer: WordTokenizer;

  constructor(session: Session, tokenizer: WordTokenizer) {
    this.#session = session;
    this.#tokenizer = tokenizer;
  }

  /** Throws if the runtime has loaded a graph that it cannot run. */
  async check(): Promise<void> {
    await this.#run(16, "a");
  }

  /** A vector of unit length. */
  async embed(text: string, maxTokens: number, pooling: Pooling): Promise<Float32Array> {
    const outputs = await this.#run(maxTokens, text);
    const output = pooling === "model" ? outputs[POOLED_OUTPUT] : Object.values(outputs)[0];
    if (!output) throw new KbError(`It has no ${POOLED_OUTPUT} output. Change embedding.pooling.`);
    const vector = pool(floats(output), output.dims.at(-1) ?? 0, pooling);
    const length = Math.hypot(...vector);
    return vector.map((value) => value / length);
  }

  /** The logit that the text answers the query. */
  async judge(query: string, text: string, maxTokens: number): Promise<number> {
    const [output] = Object.values(await this.#run(maxTokens, query, text));
    if (output?.data.length !== 1) {
      throw new KbError("rerank.model must be a cross-encoder that gives one score for a pair.");
    }
    return floats(output)[0] as number;
  }

  #run(maxTokens: number, first: string, second?: string): ReturnType<Session> {
    const { ids, types } = this.#tokenizer.encode(maxTokens, first, second);
    return this.#session({
      input_ids: ids,
      token_type_ids: types,
      attention_mask: ids.map(() => 1),
      position_ids: ids.map((_, index) => index),
    });
  }
}

/** Half-precision values arrive as their bits, which would pass for numbers. */
function floats({ data }: Output): Float32Array {
  if (data instanceof Float32Array) return data;
  throw new KbError("Its output is not in 32-bit floats. Use its 32-bit or 8-bit ONNX export.");
}

/** From one row for each token to one vector, of any length. */
function pool(rows: Float32Array, width: number, pooling: Pooling): Float32Array {
  if (pooling === "last") return rows.slice(-width);
  const sum = rows.slice(0, width);
  if (pooling !== "mean") return sum;
  for (let start = width; start < rows.length; start += width) {
    for (let at = 0; at < width; at++) sum[at] = (sum[at] ?? 0) + (rows[start + at] ?? 0);
  }
  return sum;
}
