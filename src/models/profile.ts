import { isAbsolute } from "node:path";
import { KbError } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import type { EmbeddingChoice, EmbeddingProfile, Pooling } from "../core/recipe.js";
import type { ScriptSupport } from "../core/scripts.js";
import { findModel, weightsHash } from "./cache/folder.js";
import { manifestOf } from "./cache/manifest.js";
import { describeOnnx } from "./cache/onnx-file.js";
import { PINNED } from "./cache/pinned.js";
import {
  conventionsOf,
  guessPooling,
  POOLED_OUTPUT,
  poolingIn,
  prefixesIn,
} from "./conventions.js";
import { measureDimensions } from "./embedding-endpoint.js";
import { withoutQuery } from "./endpoint.js";
import { fetchModel } from "./hub.js";
import { knownOf } from "./known.js";
import { type ModelConfig, readModelFile } from "./model-files.js";
import { scriptsIn } from "./vocabulary/facts.js";

/** Passages are cut to this size at most, though current models read whole pages. */
const LONGEST_PASSAGE = 512;

type Detected = Pick<EmbeddingProfile, "dimensions" | "maxTokens" | "scripts"> &
  Partial<EmbeddingProfile>;

/** Fills in what the choice leaves open. Downloads the model, or asks the endpoint once. */
export async function profileOf(
  choice: EmbeddingChoice,
  apiKey: string | undefined,
  log: Logger,
): Promise<EmbeddingProfile> {
  const { multilingual, url, ...stated } = choice;
  const found = url ? await askEndpoint(url, choice, apiKey) : await readFolder(choice, log);
  const declared: ScriptSupport = multilingual ? "any" : ["Latin"];
  return {
    queryPrefix: "",
    passagePrefix: "",
    pooling: "mean",
    ...found,
    ...stated,
    url: url && withoutQuery(url),
    scripts: multilingual === undefined ? found.scripts : declared,
  };
}

async function askEndpoint(
  url: string,
  choice: EmbeddingChoice,
  apiKey?: string,
): Promise<Detected> {
  const dimensions = await measureDimensions({ url, apiKey }, choice);
  return { ...conventionsOf(choice.model), dimensions, maxTokens: LONGEST_PASSAGE, scripts: "any" };
}

async function readFolder(choice: EmbeddingChoice, log: Logger): Promise<Detected> {
  const { name, folder, weights, hash } = await fetchModel(choice.model, log);
  const config = readModelFile<ModelConfig>(folder, "config.json");
  const trained = readModelFile<{ max_seq_length?: number }>(folder, "sentence_bert_config.json");
  const conventions = conventionsOf(name.replace(/@[^/]*$/, ""), config._name_or_path);
  const graph = weights.endsWith(".onnx") ? await describeOnnx(weights) : null;
  if (graph?.outputs[0]?.name === "logits") {
    throw new KbError(
      `${name} gives scores, not vectors. Name an embedding model, or export this one for feature-extraction.`,
    );
  }
  const pooled = graph?.outputs.find((output) => output.name === POOLED_OUTPUT);
  const pooling: Pooling =
    choice.pooling ??
    (pooled ? "model" : poolingIn(folder, name)) ??
    conventions.pooling ??
    guessPooling(name, config, log);
  const width = config.hidden_size ?? config.dim ?? config.n_embd ?? config.d_model ?? 0;
  const revision =
    PINNED.has(name) || isAbsolute(name) ? undefined : (await manifestOf(name))?.revision;
  return {
    ...conventions,
    ...prefixesIn(folder),
    pooling,
    dimensions: (pooling === "model" ? pooled : graph?.outputs[0])?.width ?? width,
    maxTokens: Math.min(
      trained.max_seq_length ?? 256,
      config.max_position_embeddings ?? Infinity,
      LONGEST_PASSAGE,
    ),
    scripts: knownOf(name).reads ?? (await scriptsIn(folder)),
    weights: hash,
    ...(revision ? { revision } : {}),
  };
}

/**
 * For a recipe's id, and only of a model in the user's own folder, whose files can change under the
 * same name. A hub model is held to the hash in its profile. A file is hashed once for each change.
 */
export async function weightsFingerprint({
  model,
  url,
}: EmbeddingChoice): Promise<string | undefined> {
  const found = !url && isAbsolute(model) && findModel(model);
  return found ? weightsHash(found) : undefined;
}
