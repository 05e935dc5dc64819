// Written by scripts/fit-confidence.ts. docs/search.md tells how.

export const FITTED_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2";

/** From `bar` on, a question is answered. Below `floor`, nothing comes near. */
export const FITTED = {
  reranker: {
    weights: {
      constant: -0.421,
      passageLogit: 0.101,
      quoteLogit: 0.132,
      pageHoldsAll: 1.045,
    },
    bar: 0.4,
    floor: 0.104,
  },
  embedder: {
    weights: {
      constant: -3.601,
      similarity: 5.248,
      coverage: 0.487,
      pageHoldsAll: 1.049,
    },
    bar: 0.35,
    floor: 0.121,
  },
  keywords: {
    weights: {
      constant: -3.219,
      coverage: 2.028,
      sharedWords: 0.79,
      pageHoldsAll: 0.683,
    },
    bar: 0.35,
    floor: 0.12,
  },
};
