import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { loadConfig } from "../config/config.js";
import { onnxFile } from "../models/converter/convert.js";
import { fetchModel, modelCache } from "../models/hub.js";
import { ENGLISH_PAIR } from "../models/known.js";
import { modelsInUse } from "./models-in-use.js";
import type { GlobalOptions } from "./options.js";
import { print, terminalLog } from "./terminal.js";

export async function run(options: GlobalOptions, _action: "pull", names: string[]): Promise<void> {
  const log = terminalLog(options.logLevel);
  const wanted = names.length > 0 ? names.map(nameOrFolder) : await configuredModels(options);
  if (wanted.length === 0) return print("kb.yaml uses no local model, so there is none to pull.");
  for (const name of wanted) {
    const model = await fetchModel(name, log);
    // Converted now, so that the copy of the cache can be read-only.
    await onnxFile(model);
    print(`${name}: ready in ${model.folder}, weights ${model.hash.slice(0, 12)}`);
  }
  print(`For a machine with no internet, copy ${modelCache()} there and set KB_MODEL_DIR to it.`);
}

function nameOrFolder(name: string): string {
  return name.startsWith(".") || existsSync(name) ? resolve(name) : name;
}

/** With no configuration at all, as when an image is built, the defaults. */
async function configuredModels(options: GlobalOptions): Promise<string[]> {
  const isConfigured =
    options.config || options.dir || process.env.KB_CONFIG || existsSync("kb.yaml");
  if (!isConfigured) return Object.values(ENGLISH_PAIR);
  const { embedding, reranker } = await modelsInUse(await loadConfig(options, { uses: [] }));
  return [...(embedding.url ? [] : [embedding.model]), ...(reranker ? [reranker] : [])];
}
