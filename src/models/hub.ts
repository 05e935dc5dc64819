import { createWriteStream, existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { codeOf, KbError, messageOf } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import { cachePath } from "../core/paths.js";
import { layoutOf } from "./layouts.js";
import { readModelFile } from "./model-files.js";

const REQUIRED = ["config.json", "tokenizer.json"];
const OPTIONAL = ["tokenizer_config.json", "sentence_bert_config.json", "1_Pooling/config.json"];
const QUANTIZED = "onnx/model_quantized.onnx";
const FULL_PRECISION = ["onnx/model.onnx", "model.onnx"];
const SAFETENSORS = "model.safetensors";

export interface ModelFolder {
  folder: string;
  weights: string;
}

export function modelCache(): string {
  return resolve(process.env.KB_MODEL_DIR || cachePath("models"));
}

/** In order of preference. Converted safetensors have 8-bit weights and run three times as fast. */
function weightFiles(folder: string): string[] {
  return layoutOf(readModelFile(folder, "config.json"))
    ? [QUANTIZED, SAFETENSORS, ...FULL_PRECISION]
    : [QUANTIZED, ...FULL_PRECISION, SAFETENSORS];
}

/** The model's files, if they are all on this machine. */
export function findModel(model: string): ModelFolder | undefined {
  const folder = resolve(modelCache(), model);
  const weights = weightFiles(folder)
    .map((file) => join(folder, file))
    .find(existsSync);
  const complete = weights && REQUIRED.every((file) => existsSync(join(folder, file)));
  return complete ? { folder, weights } : undefined;
}

/** The model's files, downloaded first if `model` is a hub name that is not in the cache. */
export async function fetchModel(model: string, log: Logger): Promise<ModelFolder> {
  if (!findModel(model) && !isAbsolute(model)) await downloadModel(model, log);
  const found = findModel(model);
  if (found) return found;
  throw new KbError(
    `${model} is not a complete model: it needs ${REQUIRED.join(", ")} and one of ` +
      `${[QUANTIZED, ...FULL_PRECISION, SAFETENSORS].join(", ")}. ` +
      "Check the model's name or folder in kb.yaml.",
  );
}

async function downloadModel(model: string, log: Logger): Promise<void> {
  log.info({}, `Downloading ${model} into ${modelCache()}. This happens once.`);
  try {
    for (const file of REQUIRED) {
      if (!(await download(model, file))) throw new KbError(`it has no ${file}`);
    }
    for (const file of OPTIONAL) await download(model, file);
    // The weights come last, so a folder that has them is complete.
    for (const file of weightFiles(join(modelCache(), model))) {
      if (await download(model, file)) return;
    }
  } catch (error) {
    const cause = (error as Error).cause;
    throw new KbError(
      `Cannot download the model ${model} (${codeOf(cause) ?? messageOf(cause ?? error)}). ` +
        "Check its name, or set HF_ENDPOINT to a mirror, or copy its files to " +
        `${join(modelCache(), model)} (KB_MODEL_DIR moves that cache), or give a folder as the ` +
        "model in kb.yaml.",
    );
  }
}

/** False if the hub has no such file. */
async function download(model: string, file: string): Promise<boolean> {
  const { proxiedFetch } = await import("../kit/http.js");
  const hub = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/$/, "");
  const token = process.env.HF_TOKEN?.trim();
  const response = await proxiedFetch(`${hub}/${model}/resolve/main/${file}`, {
    headers: token ? { authorization: `Bearer ${token}` } : {},
  });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    if (response.status === 404) return false;
    throw new KbError(`the hub answered ${response.status}`);
  }
  const target = join(modelCache(), model, file);
  const partial = `${target}.${crypto.randomUUID()}.partial`;
  await mkdir(dirname(target), { recursive: true });
  try {
    await pipeline(response.body, createWriteStream(partial));
    await rename(partial, target);
  } finally {
    await rm(partial, { force: true });
  }
  return true;
}
