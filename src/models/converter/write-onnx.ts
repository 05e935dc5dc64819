import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { KbError, messageOf } from "../../core/errors.js";
import type { Model } from "../hub.js";
import { type ModelConfig, readModelFile } from "../model-files.js";
import { BertGraph } from "./bert-graph.js";
import { Layers } from "./layers.js";
import { canConvert, cannotConvert, layoutOf } from "./layouts.js";
import { ModernBertGraph } from "./modernbert-graph.js";
import { OnnxGraph } from "./onnx-graph.js";
import { Safetensors } from "./safetensors.js";

/** Writes a model's safetensors as an ONNX graph and its data file. */
export async function writeOnnx(model: Model, file: string, dataFile: string): Promise<void> {
  const config = readModelFile<ModelConfig>(model.folder, "config.json");
  if (!canConvert(config)) throw new KbError(cannotConvert(model.name, config.model_type));
  const graph = new OnnxGraph(basename(dataFile));
  const layers = new Layers(graph, new Safetensors(model.weights));
  const layout = layoutOf(config);
  if (layout) new BertGraph(config, layout, layers).build();
  else new ModernBertGraph(config, layers).build();
  try {
    await mkdir(dirname(file), { recursive: true });
    await replace(dataFile, graph.data);
    await replace(file, [graph.serialize()]);
  } catch (error) {
    throw new KbError(
      `Cannot save the converted model (${messageOf(error)}). Set KB_MODEL_DIR to a writable folder.`,
    );
  }
}

/** Never in place, since another process may have the file mapped. */
async function replace(file: string, parts: Uint8Array[]): Promise<void> {
  const partial = `${file}.${crypto.randomUUID()}.partial`;
  try {
    await writeFile(partial, parts);
    await rename(partial, file);
  } finally {
    await rm(partial, { force: true });
  }
}
