// Written by scripts/fit-confidence.ts. docs/search.md tells how.

export const FITTED_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2";

/** From `bar` on, a question is answered. Below `floor`, nothing comes near. */
export const FITTED = {
  reranker: {
    weights: {
      constant: -0.379,
      passageLogit: 0.099,
      quoteLogit: 0.128,
      pageHoldsAll: 0.999,
    },
    bar: 0.4,
    floor: 0.113,
  },
  embedder: {
    weights: {
      constant: -3.704,
      similarity: 5.168,
      coverage: 0.77,
      pageHoldsAll: 0.903,
    },
    bar: 0.35,
    floor: 0.116,
  },
  keywords: {
    weights: {
      constant: -3.191,
      coverage: 2.149,
      sharedWords: 0.779,
      pageHoldsAll: 0.613,
    },
    bar: 0.38,
    floor: 0.126,
  },
};
