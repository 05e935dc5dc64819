// Written by scripts/fit-confidence.ts. docs/search.md tells how.

import type { Fit } from "./known.js";

/** By the model whose scores they weigh. `keywords` are for when there is none. */
export const FITS: Record<string, Fit> = {
  "cross-encoder/ms-marco-MiniLM-L6-v2": {
    weights: {
      constant: -0.374,
      passageLogit: 0.089,
      quoteLogit: 0.135,
      pageHoldsAll: 1.095,
    },
    bar: 0.55,
    floor: 0.081,
  },
  "Xenova/all-MiniLM-L6-v2": {
    weights: {
      constant: -3.639,
      similarity: 4.452,
      coverage: 1.424,
      pageHoldsAll: 0.841,
    },
    bar: 0.56,
    floor: 0.131,
  },
  keywords: {
    weights: {
      constant: -2.929,
      coverage: 1.78,
      sharedWords: 0.82,
      pageHoldsAll: 0.652,
    },
    bar: 0.52,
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
      constant: -3.644,
      similarity: 4.55,
      coverage: 1.241,
      pageHoldsAll: 0.738,
    },
    bar: 0.53,
    floor: 0.193,
  },
};
