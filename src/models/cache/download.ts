import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, posix, relative, sep } from "node:path";
import { HubApiError } from "@huggingface/hub";
import { codeOf, KbError, messageOf } from "../../core/errors.js";
import type { Logger } from "../../core/log.js";
import { canConvert, cannotConvert } from "../converter/layouts.js";
import { type ModelConfig, readModelFile } from "../model-files.js";
import {
  dataFilesOf,
  folderOf,
  isWellFormed,
  REQUIRED,
  SETTINGS,
  WEIGHTS,
  weightFiles,
} from "./folder.js";
import { HubClient } from "./hub-client.js";
import { type HubFile, hasContent, type Manifest, manifestOf, saveManifest } from "./manifest.js";

const NEEDS_TOKEN = "; a private or gated model needs HF_TOKEN";
const ADVICE: Record<number, string> = {
  401: NEEDS_TOKEN,
  403: NEEDS_TOKEN,
  429: "; it limits requests, so try later, or set HF_TOKEN for a higher limit",
};

/** A model that no retry and no mirror would make usable. */
class UnusableModelError extends KbError {}

/** Makes the model's folder in the cache whole. Files that are already right are kept. */
export async function downloadModel(model: string, log: Logger): Promise<void> {
  const [repo = "", reference = "main"] = model.split("@");
  const folder = folderOf(model);
  const hub = new HubClient(repo, log);
  const obtain = async (file: HubFile, revision: string): Promise<void> => {
    const target = join(folder, file.path);
    if (!(await hasContent(target, file))) await hub.download(file, revision, target);
  };
  try {
    const manifest = await manifestOf(model);
    if (manifest) {
      for (const file of manifest.files) await obtain(file, manifest.revision);
    } else {
      await saveManifest(model, await obtainNeededFiles(model, await hub.list(reference), obtain));
    }
    // Such as the pages that a proxy once gave for files that the model does not have.
    for (const path of [...SETTINGS, ...WEIGHTS].map((name) => join(folder, name))) {
      if (existsSync(path) && !(await isWellFormed(path))) await rm(path);
    }
  } catch (error) {
    if (error instanceof UnusableModelError) throw error;
    throw new KbError(
      `Cannot download the model ${model} (${reasonOf(error)}). ` +
        "Check its name, or set HF_ENDPOINT to a mirror, or run kb models pull on another machine " +
        `and copy its files to ${folder} (KB_MODEL_DIR moves that cache), or give a folder as the ` +
        "model in kb.yaml.",
      { cause: error },
    );
  } finally {
    hub.close();
  }
}

/** The settings say which weights are best, and the weights say which data files they need. */
async function obtainNeededFiles(
  model: string,
  { revision, files: listed }: Manifest,
  obtain: (file: HubFile, revision: string) => Promise<void>,
): Promise<Manifest> {
  const folder = folderOf(model);
  const byPath = new Map(listed.map((file) => [file.path, file]));
  const isListed = (path: string): boolean => byPath.has(path);
  const files: HubFile[] = [];
  const take = async (path: string): Promise<void> => {
    const file = path.startsWith("..") ? undefined : byPath.get(path);
    if (!file)
      throw new UnusableModelError(`${model} cannot be used: the hub has no ${path} for it.`);
    await obtain(file, revision);
    files.push(file);
  };

  for (const path of new Set([...REQUIRED, ...SETTINGS.filter(isListed)])) await take(path);
  const weights = weightFiles(folder).find(isListed) ?? WEIGHTS.join(" or ");
  const config = readModelFile<ModelConfig>(folder, "config.json");
  if (weights === "model.safetensors" && !canConvert(config)) {
    throw new UnusableModelError(cannotConvert(model, config.model_type));
  }
  await take(weights);
  for (const path of await dataFilesOf(join(folder, weights))) {
    await take(relative(folder, path).replaceAll(sep, posix.sep));
  }
  return { revision, files };
}

function reasonOf(error: unknown): string {
  if (error instanceof HubApiError) {
    return `the hub answered ${error.statusCode}${ADVICE[error.statusCode] ?? ""}`;
  }
  const cause = (error as Error).cause ?? error;
  const code = codeOf(cause);
  // A request that could not be made at all is described with its headers, and so with the token.
  const token = process.env.HF_TOKEN?.trim();
  const message = token ? messageOf(cause).replaceAll(token, "…") : messageOf(cause);
  return typeof code === "string" ? code : message;
}
