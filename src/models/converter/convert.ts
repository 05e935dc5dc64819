import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { join, relative } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { fingerprint } from "../../core/hash.js";
import { modelCache, sha256Of } from "../cache/file-facts.js";
import type { Model } from "../hub.js";
import { prepare } from "../preparation.js";

const CONVERTER_VERSION = 2;

/** The model as an ONNX file. Safetensors are converted into the cache, and again after damage. */
export async function onnxFile(model: Model): Promise<string> {
  if (model.weights.endsWith(".onnx")) return model.weights;
  const file = join(await conversionFolder(model), `converted-v${CONVERTER_VERSION}.onnx`);
  if (await isIntact(file, model)) return file;
  await prepare("writeOnnx", model, file, dataFileOf(file));
  await writeFileAtomic(`${file}.sha256`, await receipt(file, model));
  return file;
}

function dataFileOf(file: string): string {
  return `${file}_data`;
}

/** A user's own folder may change, and is not ours to write to. */
async function conversionFolder({ folder, weights }: Model): Promise<string> {
  if (!relative(modelCache(), folder).startsWith("..")) return folder;
  const { size, mtimeMs } = await stat(weights);
  return join(modelCache(), ".converted", fingerprint(`${weights}${size}${mtimeMs}`));
}

async function isIntact(file: string, model: Model): Promise<boolean> {
  if (![file, dataFileOf(file), `${file}.sha256`].every(existsSync)) return false;
  return (await readFile(`${file}.sha256`, "utf8")) === (await receipt(file, model));
}

async function receipt(file: string, model: Model): Promise<string> {
  return `${await sha256Of(file)} and ${await sha256Of(dataFileOf(file))} from ${model.hash}\n`;
}
