import type { ScriptSupport } from "./scripts.js";

/** The `embedding` settings that decide what a vector means. Never a secret. */
export interface EmbeddingChoice {
  /** A hub name, an absolute folder, or the endpoint's name for the model. */
  model: string;
  /** An OpenAI-compatible endpoint. Absent for a local model. */
  url?: string;
  pooling?: "mean" | "cls";
  queryPrefix?: string;
  passagePrefix?: string;
  maxTokens?: number;
  multilingual?: boolean;
  dimensions?: number;
}

/** A choice with everything that it left open filled in from the model. */
export interface EmbeddingProfile extends Required<Omit<EmbeddingChoice, "url" | "multilingual">> {
  url?: string;
  scripts: ScriptSupport;
  /** Fingerprint of the weights, for a model in a folder, whose content can change. */
  weights?: string;
}

/** How an index was made. Rows of two recipes never share a table. */
export interface Recipe {
  /** Fingerprint of the choice and of the versions of the chunker and analyser. */
  id: string;
  embedding: EmbeddingProfile;
}
