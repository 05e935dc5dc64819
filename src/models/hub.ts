import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { KbError, messageOf } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import { modelCache } from "./cache/file-facts.js";
import {
  findModel,
  folderOf,
  isWellFormed,
  type ModelFolder,
  REQUIRED,
  SETTINGS,
  WEIGHTS,
  weightsFault,
  weightsHash,
} from "./cache/folder.js";
import { hasContent, manifestOf } from "./cache/manifest.js";

export { findModel, modelCache };

/** A copy made by hand may have another form of the weights, and works without these settings. */
const MAY_BE_LEFT_OUT = [...WEIGHTS, "tokenizer_config.json"];

/** A model whose files have been checked. */
export interface Model extends ModelFolder {
  /** A hub name, which may end in `@revision`, or an absolute folder. */
  name: string;
  /** Of the weights. */
  hash: string;
}

/** A hub model's files are downloaded first if the cache lacks them, or if they are damaged. */
export async function fetchModel(name: string, log: Logger): Promise<Model> {
  if (!isAbsolute(name)) await fillCache(name, log);
  const found = findModel(name);
  if (!found) {
    throw new KbError(
      `${name} is not a complete model: it needs ${REQUIRED.join(", ")} and one of ` +
        `${WEIGHTS.join(", ")}. Check the model's name or folder in kb.yaml.`,
    );
  }
  const fault = isAbsolute(name) && (await weightsFault(found));
  if (fault) throw new KbError(`In ${found.folder}, ${fault}. Copy the model there again.`);
  return { ...found, name, hash: await weightsHash(found) };
}

const downloads = new Map<string, Promise<void>>();

/** Callers that want the same model at once share one download. */
function fillCache(name: string, log: Logger): Promise<void> {
  const folder = folderOf(name);
  const filling = downloads.get(folder) ?? mend(name, log).finally(() => downloads.delete(folder));
  downloads.set(folder, filling);
  return filling;
}

async function mend(name: string, log: Logger): Promise<void> {
  const folder = folderOf(name);
  const fault = await cacheFault(name);
  if (!fault) return;
  const isNew = !existsSync(join(folder, "config.json"));
  const damage = `In ${folder}, ${fault}.`;
  if (isNew) log.info({}, `Downloading ${name} into ${modelCache()}. This happens once.`);
  else log.warn({}, `${damage} Downloading it again.`);

  const { downloadModel } = await import("./cache/download.js");
  await downloadModel(name, log).catch((error) => {
    throw isNew ? error : new KbError(`${damage} ${messageOf(error)}`, { cause: error });
  });
}

/** Files are held to their hashes where those are known, and otherwise to their form. */
async function cacheFault(name: string): Promise<string | undefined> {
  const folder = folderOf(name);
  const { files = [] } = (await manifestOf(name)) ?? {};
  for (const file of files) {
    const path = join(folder, file.path);
    if (!existsSync(path) && MAY_BE_LEFT_OUT.includes(file.path)) continue;
    if (!existsSync(path)) return `${file.path} is missing`;
    if (!(await hasContent(path, file))) return `${file.path} is damaged`;
  }
  const isListed = (path: string): boolean =>
    files.some((file) => join(folder, file.path) === path);
  for (const file of SETTINGS) {
    const path = join(folder, file);
    if (isListed(path) || !existsSync(path)) continue;
    if (!(await isWellFormed(path))) return `${file} is damaged`;
  }
  const found = findModel(name);
  if (!found) return "the model is incomplete";
  return isListed(found.weights) ? undefined : weightsFault(found);
}
