// Written by scripts/fit-confidence.ts. docs/search.md tells how.

import type { Fit } from "./known.js";

/** By the model whose scores they weigh. `keywords` are for when there is none. */
export const FITS: Record<string, Fit> = {
  "cross-encoder/ms-marco-MiniLM-L6-v2": {
    weights: {
      constant: -0.345,
      passageLogit: 0.082,
      quoteLogit: 0.158,
      pageHoldsAll: 1.009,
    },
    bar: 0.57,
    floor: 0.071,
  },
  "Xenova/all-MiniLM-L6-v2": {
    weights: {
      constant: -3.511,
      similarity: 4.738,
      coverage: 1.005,
      pageHoldsAll: 1.019,
    },
    bar: 0.56,
    floor: 0.123,
  },
  keywords: {
    weights: {
      constant: -3.026,
      coverage: 2.259,
      sharedWords: 0.652,
      pageHoldsAll: 0.507,
    },
    bar: 0.52,
    floor: 0.118,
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
