import { createRequire } from "node:module";
import { KbError } from "../../core/errors.js";

/** The built-in one is onnxruntime-node 1.17. Transformers.js brings a current one. */
export type Runtime = "built-in" | "transformers.js";

export const INPUTS = ["input_ids", "token_type_ids", "attention_mask", "position_ids"] as const;

export type Inputs = Record<(typeof INPUTS)[number], number[]>;

export interface Output {
  data: Float32Array;
  dims: number[];
}

/** Runs a loaded graph on one text. The outputs come in the graph's order. */
export type Session = (inputs: Inputs) => Promise<Record<string, Output>>;

export type TensorClass = new (type: "int64", data: BigInt64Array, dims: number[]) => unknown;

/** The little of onnxruntime-node that is used; the package ships no types. */
interface OnnxRuntime {
  Tensor: TensorClass;
  InferenceSession: {
    create(
      path: string,
      options: object,
    ): Promise<{
      inputNames: (keyof Inputs)[];
      outputNames: string[];
      run(feeds: object): ReturnType<Session>;
    }>;
  };
}

export function sessionOptions(threads: number): object {
  return {
    intraOpNumThreads: threads,
    interOpNumThreads: 1,
    // Both keep memory for every text length seen, and neither is faster.
    enableCpuMemArena: false,
    enableMemPattern: false,
    logSeverityLevel: 3,
  };
}

export function tensors(
  Tensor: TensorClass,
  inputs: Inputs,
  names: readonly (keyof Inputs)[],
): object {
  const row = (values: number[]): unknown =>
    new Tensor("int64", BigInt64Array.from(values, BigInt), [1, values.length]);
  return Object.fromEntries(names.map((name) => [name, row(inputs[name])]));
}

export async function builtInSession(file: string, threads: number): Promise<Session> {
  const runtime: OnnxRuntime = createRequire(import.meta.url)("onnxruntime-node");
  const session = await runtime.InferenceSession.create(file, sessionOptions(threads));
  const unknown = session.inputNames.find((name) => !INPUTS.includes(name));
  if (unknown) throw new KbError(`It takes the input ${unknown}`);
  return async (inputs) => {
    const outputs = await session.run(tensors(runtime.Tensor, inputs, session.inputNames));
    return Object.fromEntries(session.outputNames.map((name) => [name, outputs[name] as Output]));
  };
}
