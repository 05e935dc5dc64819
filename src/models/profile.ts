import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { isAbsolute } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Logger } from "../core/log.js";
import type { EmbeddingChoice, EmbeddingProfile } from "../core/recipe.js";
import type { ScriptSupport } from "../core/scripts.js";
import { embedAtEndpoint, embeddingEndpoint } from "./embedder.js";
import { fetchModel, findModel } from "./hub.js";
import { type ModelConfig, readModelFile } from "./model-files.js";
import { WordTokenizer } from "./tokenizer.js";

type Conventions = Pick<EmbeddingProfile, "queryPrefix" | "passagePrefix" | "pooling">;

const PLAIN: Conventions = { queryPrefix: "", passagePrefix: "", pooling: "mean" };

/** What model cards prescribe and model files do not say. */
const CONVENTIONS: [RegExp, Partial<Conventions>][] = [
  [/\be5-(small|base|large)/i, { queryPrefix: "query: ", passagePrefix: "passage: " }],
  [/nomic-embed-text/i, { queryPrefix: "search_query: ", passagePrefix: "search_document: " }],
  [
    /bge-\w+-en|arctic-embed-\w+$|mxbai-embed/i,
    { queryPrefix: "Represent this sentence for searching relevant passages: ", pooling: "cls" },
  ],
  [/\bbge-/i, { pooling: "cls" }],
];

/** Fills in what the choice leaves open. Downloads the model, or asks the endpoint once. */
export async function profileOf(
  choice: EmbeddingChoice,
  apiKey: string | undefined,
  log: Logger,
): Promise<EmbeddingProfile> {
  const { multilingual, url, ...stated } = choice;
  const conventions = CONVENTIONS.find(([name]) => name.test(choice.model))?.[1];
  const found = url ? await askEndpoint(url, choice, apiKey) : await readFolder(choice.model, log);
  const declared: ScriptSupport = multilingual ? "any" : ["Latin"];
  const scripts = multilingual === undefined ? found.scripts : declared;
  return { ...PLAIN, ...conventions, ...found, ...stated, url, scripts };
}

type Detected = Pick<EmbeddingProfile, "dimensions" | "maxTokens" | "scripts" | "weights"> &
  Partial<Conventions>;

async function askEndpoint(
  url: string,
  choice: EmbeddingChoice,
  apiKey?: string,
): Promise<Detected> {
  const [vector] = await embedAtEndpoint(embeddingEndpoint(url, apiKey, "indexing"), choice, ["a"]);
  return { dimensions: vector?.length ?? 0, maxTokens: 512, scripts: "any" };
}

async function readFolder(model: string, log: Logger): Promise<Detected> {
  const { folder } = await fetchModel(model, log);
  const config = readModelFile<ModelConfig>(folder, "config.json");
  const trained = readModelFile<{ max_seq_length?: number }>(folder, "sentence_bert_config.json");
  const pooling = readModelFile<Record<string, boolean>>(folder, "1_Pooling/config.json");
  return {
    dimensions: config.hidden_size ?? config.dim ?? 0,
    maxTokens: Math.min(trained.max_seq_length ?? 256, config.max_position_embeddings ?? 512),
    scripts: new WordTokenizer(folder).scripts(),
    weights: await weightsFingerprint({ model }),
    ...(pooling.pooling_mode_cls_token ? { pooling: "cls" } : {}),
  };
}

/** Only for a model in the user's own folder, whose files can change under the same name. */
export async function weightsFingerprint({
  model,
  url,
}: EmbeddingChoice): Promise<string | undefined> {
  const found = !url && isAbsolute(model) && findModel(model);
  if (!found) return undefined;
  const hash = createHash("sha256");
  await pipeline(createReadStream(found.weights), hash);
  return hash.digest("hex");
}
