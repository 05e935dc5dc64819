import type { Config } from "../config/config.js";
import type { Ranking } from "../retrieval/rank.js";
import type { Scope } from "../store/scope.js";
import { type Confidence, confidenceOf } from "./confidence.js";
import { chooseExcerpts } from "./excerpts.js";
import type { Pieces, Place } from "./parts.js";
import { type QuoteOptions, quotesOf } from "./quotes.js";
import { runsOf } from "./runs.js";

/** What one search would quote, and how sure that is. */
export interface Finding {
  /** For an answer: the likeliest page's first, and each page's in its order. */
  key: Place[];
  /** For a doubt: the likeliest first. */
  possible: Place[];
  confidence: Confidence;
}

export interface FindingOptions extends QuoteOptions {
  config: Pick<Config, "confidence">;
  scope: Scope;
  /** The size of the result. */
  characters: number;
}

/** A quote stands in a result three times, beside about this much of names and addresses. */
const FRAME = 1200;
const QUOTE_SHARE = 1 / 5;
const SHORTEST_QUOTE = 100;

/** Undefined if there is nothing to quote. */
export async function findingOf(
  ranking: Ranking,
  pieces: Pieces,
  options: FindingOptions,
): Promise<Finding | undefined> {
  const quotes = await quotesOf(ranking, pieces, options);
  if (quotes.length === 0) return undefined;
  const most = Math.max(SHORTEST_QUOTE, Math.floor((options.characters - FRAME) * QUOTE_SHARE));
  const key = chooseExcerpts(ranking.query, quotes, "key", most);
  return {
    key: runsOf(key),
    possible: chooseExcerpts(ranking.query, quotes, "possible", most),
    confidence: await confidenceOf(options.scope, ranking, key, options.config),
  };
}

export function comesNear(finding: Finding | undefined): finding is Finding {
  return finding !== undefined && finding.confidence.value >= finding.confidence.floor;
}
