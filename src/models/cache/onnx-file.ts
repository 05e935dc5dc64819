import { readFile } from "node:fs/promises";
import { fileFact } from "./file-facts.js";

export interface OnnxFile {
  /** `width` is the size of the last dimension, if the graph fixes it. */
  outputs: { name: string; width?: number }[];
  /** Files beside the graph that hold its weights, such as `model.onnx_data`. */
  dataFiles: string[];
}

/** Null for a file that is cut short or is not ONNX. */
export function describeOnnx(path: string): Promise<OnnxFile | null> {
  return fileFact(path, "onnx", async () => {
    // Loaded only now, since the answer is usually remembered.
    const { parseOnnx } = await import("./onnx-graph.js");
    return parseOnnx(await readFile(path));
  });
}
