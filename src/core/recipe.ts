import type { ScriptSupport } from "./scripts.js";

/** How the vectors of a text's tokens become one. With "model", the model does that itself. */
export type Pooling = "mean" | "cls" | "last" | "model";

/** The `embedding` settings that decide what a vector means. Never a secret. */
export interface EmbeddingChoice {
  /** A hub name, an absolute folder, or the endpoint's name for the model. */
  model: string;
  /** An OpenAI-compatible endpoint. Absent for a local model. */
  url?: string;
  pooling?: Pooling;
  queryPrefix?: string;
  passagePrefix?: string;
  maxTokens?: number;
  multilingual?: boolean;
  dimensions?: number;
}

/** A choice with everything that it left open filled in from the model. */
export interface EmbeddingProfile extends Required<Omit<EmbeddingChoice, "url" | "multilingual">> {
  /** Without its query, which may hold a key. */
  url?: string;
  scripts: ScriptSupport;
  /** Hash of a local model's weights. Version 0.1 recorded it only for a model in a folder. */
  weights?: string;
  /** The hub's commit with those weights, so that a replica can fetch them after the hub moves on. */
  revision?: string;
}

/** How an index was made. Rows of two recipes never share a table. */
export interface Recipe {
  /** Fingerprint of the choice and of the versions of the chunker and analyser. */
  id: string;
  embedding: EmbeddingProfile;
  /** Of its rows. An index outlives its store's format until the next is built. Absent before 3. */
  format?: number;
}
