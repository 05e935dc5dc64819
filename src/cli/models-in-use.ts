import type { Config } from "../config/config.js";
import { embeddingFor, otherLanguages, rerankerFor } from "../config/models.js";
import { Store } from "../store/store.js";

/** The models that the next sync and search will use, as kb.yaml and the store decide. */
export async function modelsInUse(config: Config) {
  const store = new Store(config);
  const state = await store.state().finally(() => store.close());
  const choice = { isMultilingual: state.isMultilingual || otherLanguages(config).length > 0 };
  const profile = state.manifest?.active.recipe.embedding;
  return {
    embedding: embeddingFor(config, choice),
    reranker: rerankerFor(config, choice, profile),
  };
}
