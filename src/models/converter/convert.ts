import { existsSync } from "node:fs";
import { mkdir, readFile, stat } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { KbError, messageOf } from "../../core/errors.js";
import { fingerprint } from "../../core/hash.js";
import { modelCache, sha256Of } from "../cache/file-facts.js";
import type { Model } from "../hub.js";
import { type ModelConfig, readModelFile } from "../model-files.js";
import { BertGraph } from "./bert-graph.js";
import { cannotConvert, layoutOf } from "./layouts.js";
import { Safetensors } from "./safetensors.js";

const CONVERTER_VERSION = 1;

/** The model as an ONNX file. Safetensors are converted into the cache, and again after damage. */
export async function onnxFile(model: Model): Promise<string> {
  if (model.weights.endsWith(".onnx")) return model.weights;
  const file = join(await conversionFolder(model), `converted-v${CONVERTER_VERSION}.onnx`);
  if (await isIntact(file, model)) return file;

  const config = readModelFile<ModelConfig>(model.folder, "config.json");
  const layout = layoutOf(config);
  if (!layout) throw new KbError(cannotConvert(model.name, config.model_type));
  const bytes = new BertGraph(config, layout, new Safetensors(model.weights)).build();
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFileAtomic(file, Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength));
    await writeFileAtomic(`${file}.sha256`, await receipt(file, model));
  } catch (error) {
    throw new KbError(
      `Cannot save the converted model (${messageOf(error)}). Set KB_MODEL_DIR to a writable folder.`,
    );
  }
  return file;
}

/** A user's own folder may change, and is not ours to write to. */
async function conversionFolder({ folder, weights }: Model): Promise<string> {
  if (!relative(modelCache(), folder).startsWith("..")) return folder;
  const { size, mtimeMs } = await stat(weights);
  return join(modelCache(), ".converted", fingerprint(`${weights}${size}${mtimeMs}`));
}

async function isIntact(file: string, model: Model): Promise<boolean> {
  if (!existsSync(file) || !existsSync(`${file}.sha256`)) return false;
  return (await readFile(`${file}.sha256`, "utf8")) === (await receipt(file, model));
}

async function receipt(file: string, model: Model): Promise<string> {
  return `${await sha256Of(file)} from ${model.hash}\n`;
}
