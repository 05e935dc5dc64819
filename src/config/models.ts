import type { EmbeddingChoice, EmbeddingProfile } from "../core/recipe.js";
import { ENGLISH_PAIR, MULTILINGUAL_PAIR } from "../models/known.js";
import type { State } from "../store/state.js";
import type { Config } from "./types.js";

// A model that kb.yaml names is used as it is. Otherwise the store says which pair is its own.

type Choosing = Pick<State, "isMultilingual">;

export function embeddingFor(
  { embedding }: Pick<Config, "embedding">,
  { isMultilingual }: Choosing,
): EmbeddingChoice & { apiKey?: string } {
  const { embedder } = isMultilingual ? MULTILINGUAL_PAIR : ENGLISH_PAIR;
  return { ...embedding, model: embedding.model ?? embedder };
}

/** Undefined if it is turned off. `profile` is that of the index. */
export function rerankerFor(
  { rerank }: Pick<Config, "rerank">,
  { isMultilingual }: Choosing,
  profile?: EmbeddingProfile,
): string | undefined {
  if (!rerank) return undefined;
  // Whoever names a multilingual model has other languages. Any endpoint is taken for one.
  const isNamedSo = profile?.scripts === "any" && !profile.url;
  return rerank.model ?? (isMultilingual || isNamedSo ? MULTILINGUAL_PAIR : ENGLISH_PAIR).reranker;
}

/** The models of the multilingual pair that kb.yaml leaves room for. */
export function unnamedOfPair({
  embedding,
  rerank,
}: Pick<Config, "embedding" | "rerank">): string[] {
  const { embedder, reranker } = MULTILINGUAL_PAIR;
  return [...(embedding.model ? [] : [embedder]), ...(!rerank || rerank.model ? [] : [reranker])];
}

/** Of those that kb.yaml lists, the ones that the English models cannot read. */
export function otherLanguages({ languages }: Pick<Config, "languages">): string[] {
  return languages.filter((code) => code !== "en");
}
