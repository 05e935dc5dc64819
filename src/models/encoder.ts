import { createRequire } from "node:module";
import { KbError } from "../core/errors.js";
import { onnxFile } from "./convert.js";
import type { ModelFolder } from "./hub.js";
import { WordTokenizer } from "./tokenizer.js";

/** The little of onnxruntime-node that is used; the package ships no types. */
interface Runtime {
  Tensor: new (type: "int64", data: BigInt64Array, dims: number[]) => unknown;
  InferenceSession: { create(path: string, options: object): Promise<Session> };
}
interface Session {
  inputNames: string[];
  outputNames: string[];
  run(feeds: Record<string, unknown>): Promise<Record<string, Output>>;
}
interface Output {
  data: Float32Array;
  dims: number[];
}

const runtime: Runtime = createRequire(import.meta.url)("onnxruntime-node");

/**
 * A loaded model. Its calls block the thread, so only an inference process makes them. Texts run
 * one at a time: batches are no faster on a CPU, and 8-bit results would depend on the batch.
 */
export class Encoder {
  readonly tokenizer: WordTokenizer;
  readonly #session: Session;

  private constructor(session: Session, tokenizer: WordTokenizer) {
    this.#session = session;
    this.tokenizer = tokenizer;
  }

  static async load(model: ModelFolder, threads: number): Promise<Encoder> {
    const session = await runtime.InferenceSession.create(onnxFile(model), {
      intraOpNumThreads: threads,
      interOpNumThreads: 1,
      // Both keep memory for every text length seen, and neither is faster.
      enableCpuMemArena: false,
      enableMemPattern: false,
      logSeverityLevel: 3,
    });
    return new Encoder(session, new WordTokenizer(model.folder));
  }

  /** A vector of unit length. */
  async embed(text: string, maxTokens: number, pooling: "mean" | "cls"): Promise<Float32Array> {
    const { data, dims } = await this.#run(maxTokens, text);
    const width = dims.at(-1) ?? 0;
    const sum = data.slice(0, width);
    if (pooling === "mean") {
      for (let start = width; start < data.length; start += width) {
        for (let at = 0; at < width; at++) sum[at] = (sum[at] ?? 0) + (data[start + at] ?? 0);
      }
    }
    const length = Math.hypot(...sum);
    return sum.map((value) => value / length);
  }

  /** The logit that the text answers the query. */
  async judge(query: string, text: string, maxTokens: number): Promise<number> {
    const { data } = await this.#run(maxTokens, query, text);
    if (data.length !== 1) {
      throw new KbError("rerank.model must be a cross-encoder that gives one score for a pair.");
    }
    return data[0] as number;
  }

  async #run(maxTokens: number, first: string, second?: string): Promise<Output> {
    const { ids, types } = this.tokenizer.encode(maxTokens, first, second);
    const inputs: Record<string, number[]> = {
      input_ids: ids,
      token_type_ids: types,
      attention_mask: ids.map(() => 1),
      position_ids: ids.map((_, index) => index),
    };
    const feeds = this.#session.inputNames.map((name) => {
      const values = BigInt64Array.from(inputs[name] ?? [], BigInt);
      return [name, new runtime.Tensor("int64", values, [1, ids.length])];
    });
    const outputs = await this.#session.run(Object.fromEntries(feeds));
    return outputs[this.#session.outputNames[0] as string] as Output;
  }
}
