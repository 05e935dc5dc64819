import type { ScriptSupport } from "../core/scripts.js";
import { FITS } from "./confidence-fits.js";

/** What has been measured of a model. A further model is one entry here. */
export interface KnownModel {
  /** If its vocabulary would suggest more. */
  reads?: ScriptSupport;
  /** For an embedder: the cosines that count as a similarity of 0 and of 1. */
  cosines?: [unrelated: number, same: number];
  /** For a reranker: what its logits are multiplied by, to be on the default one's scale. */
  logitScale?: number;
  /** Written by scripts/fit-confidence.ts. */
  confidence?: Fit;
}

/** From `bar` on, a question is answered. Below `floor`, nothing comes near. */
export interface Fit {
  weights: Record<string, number>;
  bar: number;
  floor: number;
}

export const ENGLISH_PAIR = {
  embedder: "Xenova/all-MiniLM-L6-v2",
  reranker: "cross-encoder/ms-marco-MiniLM-L6-v2",
};

export const MULTILINGUAL_PAIR = {
  embedder: "ibm-granite/granite-embedding-97m-multilingual-r2",
  reranker: "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
};

const KNOWN: Record<string, KnownModel> = {
  [ENGLISH_PAIR.embedder]: { reads: "English", cosines: [0.02, 1] },
  [ENGLISH_PAIR.reranker]: { reads: "English" },
  [MULTILINGUAL_PAIR.embedder]: { cosines: [0.7, 0.93] },
  [MULTILINGUAL_PAIR.reranker]: { logitScale: 1 },
};

/** The same weights under another name, at any revision. */
function nameOf(model: string): string {
  const name = model.replace(/@[^/]*$/, "");
  return name === "sentence-transformers/all-MiniLM-L6-v2" ? ENGLISH_PAIR.embedder : name;
}

/** Empty for a model that has not been measured. */
export function knownOf(model: string): KnownModel {
  const name = nameOf(model);
  return Object.hasOwn(KNOWN, name) ? { ...KNOWN[name], confidence: FITS[name] } : {};
}
