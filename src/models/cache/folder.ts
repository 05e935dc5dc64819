import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import { canConvert } from "../converter/layouts.js";
import { isWholeSafetensors } from "../converter/safetensors.js";
import { readModelFile } from "../model-files.js";
import { modelCache, sha256Of } from "./file-facts.js";
import { describeOnnx } from "./onnx-file.js";

export const REQUIRED = ["config.json", "tokenizer.json"];
export const SETTINGS = [
  ...REQUIRED,
  "tokenizer_config.json",
  "sentence_bert_config.json",
  "config_sentence_transformers.json",
  "modules.json",
  "1_Pooling/config.json",
];
const QUANTIZED = "onnx/model_quantized.onnx";
const FULL_PRECISION = ["onnx/model.onnx", "model.onnx"];
const SAFETENSORS = "model.safetensors";
export const WEIGHTS = [QUANTIZED, ...FULL_PRECISION, SAFETENSORS];

export interface ModelFolder {
  folder: string;
  weights: string;
}

/** A hub name's place in the cache. An absolute folder is its own place. */
export function folderOf(model: string): string {
  return resolve(modelCache(), model);
}

/** In order of preference. Converted safetensors have 8-bit weights and run three times as fast. */
export function weightFiles(folder: string): string[] {
  return canConvert(readModelFile(folder, "config.json"))
    ? [QUANTIZED, SAFETENSORS, ...FULL_PRECISION]
    : WEIGHTS;
}

/** The model's files, if they are all on this machine. */
export function findModel(model: string): ModelFolder | undefined {
  const folder = folderOf(model);
  const weights = weightFiles(folder)
    .map((file) => join(folder, file))
    .find(existsSync);
  const complete = weights && REQUIRED.every((file) => existsSync(join(folder, file)));
  return complete ? { folder, weights } : undefined;
}

export async function dataFilesOf(weights: string): Promise<string[]> {
  const graph = weights.endsWith(".onnx") ? await describeOnnx(weights) : null;
  return graph?.dataFiles.map((name) => join(dirname(weights), name)) ?? [];
}

/** SHA-256 of the weights file or, if data files go with it, of the list of all their hashes. */
export async function weightsHash({ weights }: ModelFolder): Promise<string> {
  const files = [weights, ...(await dataFilesOf(weights))].filter(existsSync);
  const hashes = await Promise.all(files.map(sha256Of));
  return hashes.length === 1 ? (hashes[0] as string) : hash("sha256", hashes.join());
}

/** Whether a file has the form that its name promises: all that can be told without its hash. */
export async function isWellFormed(path: string): Promise<boolean> {
  if (path.endsWith(".onnx")) return (await describeOnnx(path)) !== null;
  if (path.endsWith(".safetensors")) return isWholeSafetensors(path);
  const text = await readFile(path, "utf8");
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** What is wrong with a model's weights, as far as their form shows. */
export async function weightsFault({ folder, weights }: ModelFolder): Promise<string | undefined> {
  if (!(await isWellFormed(weights))) return `${relative(folder, weights)} is damaged or cut short`;
  const missing = (await dataFilesOf(weights)).find((file) => !existsSync(file));
  return missing && `${relative(folder, missing)} is missing`;
}
