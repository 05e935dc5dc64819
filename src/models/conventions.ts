import { KbError } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import type { EmbeddingProfile, Pooling } from "../core/recipe.js";
import { type ModelConfig, readModelFile } from "./model-files.js";

/** The output in which an export from Sentence Transformers gives the finished vector. */
export const POOLED_OUTPUT = "sentence_embedding";

type Conventions = Partial<Pick<EmbeddingProfile, "queryPrefix" | "passagePrefix" | "pooling">>;

const REPRESENT = "Represent this sentence for searching relevant passages: ";
const INSTRUCT =
  "Instruct: Given a web search query, retrieve relevant passages that answer the query\nQuery:";

/** What model cards prescribe and the files of an ONNX export often do not say. The first applies. */
const BY_NAME: [RegExp, Conventions][] = [
  [/\be5-large-instruct/i, { queryPrefix: `${INSTRUCT} `, pooling: "mean" }],
  [
    /\be5-(small|base|large)/i,
    { queryPrefix: "query: ", passagePrefix: "passage: ", pooling: "mean" },
  ],
  [
    /nomic-embed-text|modernbert-embed/i,
    { queryPrefix: "search_query: ", passagePrefix: "search_document: ", pooling: "mean" },
  ],
  [/arctic-embed(-\w+-v2|2)/i, { queryPrefix: "query: ", pooling: "cls" }],
  [
    /bge-\w+-en|arctic-embed-\w+(-v1\.5)?$|mxbai-embed/i,
    { queryPrefix: REPRESENT, pooling: "cls" },
  ],
  [/qwen3-embedding/i, { queryPrefix: INSTRUCT, pooling: "last" }],
  [
    /embeddinggemma/i,
    { queryPrefix: "task: search result | query: ", passagePrefix: "title: none | text: " },
  ],
  [/\bbge-|granite-embedding|\bgte-(modernbert|multilingual|\w+-en-v1\.5)/i, { pooling: "cls" }],
  [/\b(all|paraphrase)-[\w-]*(MiniLM|mpnet)|\bgte-(small|base|large)$/i, { pooling: "mean" }],
];

/** The names of Sentence Transformers, in their older and newer spelling. */
const POOLING_MODES = new Map<string, Pooling>([
  ["cls_token", "cls"],
  ["cls", "cls"],
  ["mean_tokens", "mean"],
  ["mean", "mean"],
  // Differs from the mean only in length, which is normalised away.
  ["mean_sqrt_len_tokens", "mean"],
  ["lasttoken", "last"],
]);

/** Most embedders of these families take the mean. Later families have no such habit. */
const USUALLY_MEAN = ["bert", "roberta", "xlm-roberta", "distilbert", "mpnet"];

/** The conventions of the first of a model's names that is known. */
export function conventionsOf(...names: (string | undefined)[]): Conventions {
  const known = names.map((name = "") => BY_NAME.find(([pattern]) => pattern.test(name)));
  return known.find(Boolean)?.[1] ?? {};
}

/** The prompts that a model's own files prescribe. */
export function prefixesIn(folder: string): Conventions {
  type Settings = { prompts?: Record<string, string | undefined> };
  const { prompts } = readModelFile<Settings>(folder, "config_sentence_transformers.json");
  const passagePrefix = prompts?.document || prompts?.passage;
  return {
    ...(prompts?.query ? { queryPrefix: prompts.query } : {}),
    ...(passagePrefix ? { passagePrefix } : {}),
  };
}

/** The pooling that a model's own files prescribe. Throws if it is not one that is done here. */
export function poolingIn(folder: string, model: string): Pooling | undefined {
  const unsupported = (what: string): KbError =>
    new KbError(
      `${model} needs ${what}. Use an ONNX export of it that has the output ${POOLED_OUTPUT}: ` +
        "docs/models.md says how.",
    );
  const modules = Object.values(readModelFile<{ type: string }[]>(folder, "modules.json"));
  const extra = modules.find(({ type }) => !/\.(Transformer|Pooling|Normalize)$/.test(type));
  if (extra) throw unsupported(`a further layer, ${extra.type}`);

  const settings = readModelFile<Record<string, unknown>>(folder, "1_Pooling/config.json");
  const flags = Object.keys(settings).filter(
    (key) => key.startsWith("pooling_mode_") && settings[key],
  );
  const modes = [
    settings.pooling_mode ?? flags.map((key) => key.slice("pooling_mode_".length)),
  ].flat();
  if (modes.length === 0) return undefined;
  const pooling = POOLING_MODES.get(modes.join());
  if (!pooling) throw unsupported(`the pooling ${modes.join(" and ")}`);
  return pooling;
}

/** For a model whose files and name say nothing. A wrong pooling only shows as poor results. */
export function guessPooling(model: string, config: ModelConfig, log: Logger): Pooling {
  const unknown = `${model} does not say how its tokens are pooled into one vector.`;
  const remedy = "Set embedding.pooling to mean, cls or last, as its model card says.";
  if (!USUALLY_MEAN.includes(config.model_type)) throw new KbError(`${unknown} ${remedy}`);
  log.warn({}, `${unknown} The mean is assumed. ${remedy}`);
  return "mean";
}
