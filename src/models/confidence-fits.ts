// Written by scripts/fit-confidence.ts. docs/search.md tells how.

import type { Fit } from "./known.js";

/** By the model whose scores they weigh. `keywords` are for when there is none. */
export const FITS: Record<string, Fit> = {
  "cross-encoder/ms-marco-MiniLM-L6-v2": {
    weights: {
      constant: -0.353,
      passageLogit: 0.088,
      quoteLogit: 0.129,
      pageHoldsAll: 1.088,
    },
    bar: 0.56,
    floor: 0.061,
  },
  "Xenova/all-MiniLM-L6-v2": {
    weights: {
      constant: -3.67,
      similarity: 4.545,
      coverage: 1.399,
      pageHoldsAll: 0.846,
    },
    bar: 0.57,
    floor: 0.126,
  },
  keywords: {
    weights: {
      constant: -2.893,
      coverage: 1.799,
      sharedWords: 0.753,
      pageHoldsAll: 0.685,
    },
    bar: 0.53,
    floor: 0.128,
  },
  "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": {
    weights: {
      constant: -0.166,
      passageLogit: 0.164,
      quoteLogit: 0.014,
      pageHoldsAll: 1.12,
    },
    bar: 0.58,
    floor: 0.203,
  },
  "ibm-granite/granite-embedding-97m-multilingual-r2": {
    weights: {
      constant: -3.741,
      similarity: 3.599,
      coverage: 1.273,
      pageHoldsAll: 0.726,
    },
    bar: 0.53,
    floor: 0.144,
  },
};
