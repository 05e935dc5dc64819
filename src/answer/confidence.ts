import type { Config } from "../config/config.js";
import { differInLanguage } from "../core/scripts.js";
import { FITS } from "../models/confidence-fits.js";
import { type Fit, knownOf } from "../models/known.js";
import { lacksCodes } from "../retrieval/literals.js";
import { coverage } from "../retrieval/query.js";
import type { Ranking } from "../retrieval/rank.js";
import type { Scope } from "../store/scope.js";
import { isEnglishText } from "../text/page-languages.js";
import type { Excerpt } from "./excerpts.js";

/**
 * All are about the question and what is quoted for it. None compares with other passages, so none
 * depends on a filter or on how much the reader may see.
 */
export interface Features {
  constant: 1;
  /** The reranker's logit for the best quoted passage, and for the best quoted sentence. */
  passageLogit: number;
  quoteLogit: number;
  /** The embedding model's similarity of the best quoted passage. */
  similarity: number;
  /** The share of the question's words that the best quoted passage holds. */
  coverage: number;
  /** The log of one more than their number. Many shared words are no accident. */
  sharedWords: number;
  /** 1 if a quoted page holds every word of the question. A near miss often lacks one. */
  pageHoldsAll: number;
}

export interface Confidence {
  /** The chance that the quoted answer is right. */
  value: number;
  /** From `bar` on, a question is answered. Below `floor`, nothing comes near. */
  bar: number;
  floor: number;
  /** The best model that has weights, and that read both the question and the quotes. */
  basis: string;
  weights: Fit["weights"];
  features: Features;
  /** Set if a rule decided in place of the weights. */
  rule?: "pinned answer" | "the very identifier" | "another identifier" | "small talk";
}

/** Other languages bend and join their words too much for a missing one to tell much. */
const UNTOLD = 0.35;

/** The floor is this much higher where the embedder, too, finds nothing similar. */
const FAR = { similarity: 0.25, floor: 1.5 };

const BY_RULE = {
  "pinned answer": 1,
  "the very identifier": 0.95,
  "another identifier": 0,
  "small talk": 0,
};

/** Greetings, thanks and the like. Some page always has a "hello world". */
const SMALL_TALK =
  /^(?:[\s,.!?，。！？]*(?:hello|hi|hey|hiya|yo|there|all|everyone|good (?:morning|afternoon|evening|night)|how are you|thanks?(?: you)?|(?:very|so) much|cheers|ok(?:ay)?|yes|no|please|(?:good)?bye|hallo|danke|hola|gracias|bonjour|merci|你好|您好|谢谢|再见|こんにちは|ありがとう)){1,6}$/i;

export async function confidenceOf(
  scope: Scope,
  ranking: Ranking,
  excerpts: Excerpt[],
  config: Pick<Config, "confidence">,
): Promise<Confidence> {
  const { query } = ranking;
  const sources = [
    ...new Set(excerpts.flatMap(({ quotes }) => quotes.map(({ source }) => source))),
  ];
  const passageLogits = sources.flatMap(({ logit }) => logit ?? []);
  const quoteLogits = excerpts.flatMap(({ quotes }) => quotes.flatMap(({ logit }) => logit ?? []));
  const similarities = sources.flatMap(({ similarity }) => similarity ?? []);
  const similarity = Math.max(0, ...similarities);
  // Words cannot tell whether a page in another language answers, so its similarity speaks for them.
  const isForeign = sources.every(({ indexed }) => differInLanguage(query.typed, indexed));
  const shares = sources.map(({ terms }) => coverage(query, terms.split(" ")));
  const covered = Math.max(isForeign ? similarity : 0, ...shares);
  const pages = await scope.termsOf(sources.map(({ passage }) => passage.document));
  const holdsAll = covered === 1 || pages.some((terms) => coverage(query, terms) === 1);

  const features: Features = {
    constant: 1,
    passageLogit: Math.max(-12, ...(passageLogits.length > 0 ? passageLogits : quoteLogits)),
    quoteLogit: Math.max(-12, ...quoteLogits),
    similarity,
    coverage: covered,
    sharedWords: Math.log(1 + covered * query.concepts.size),
    pageHoldsAll: holdsAll ? 1 : isForeign || !isEnglishText(query.typed) ? UNTOLD : 0,
  };
  const judges = [
    quoteLogits.length > 0 && ranking.reranker?.name,
    similarities.length > 0 && ranking.vector?.model,
  ];
  // The scores of a model that was never fitted are on a scale that the weights do not know.
  const basis = judges.find((model) => model && knownOf(model).confidence) || "keywords";
  const fit = knownOf(basis).confidence ?? (FITS.keywords as Fit);
  const rule = ruleFor(ranking);
  const value = rule ? BY_RULE[rule] : chanceFrom(fit.weights, features);
  const isFar = similarities.length > 0 && similarity < FAR.similarity;
  const floor = fit.floor * (isFar ? FAR.floor : 1);
  const { minimum: bar = fit.bar } = config.confidence;
  return { ...fit, value, bar, floor: Math.min(floor, bar), basis, features, rule };
}

export function chanceFrom(weights: Fit["weights"], features: Features): number {
  const names = Object.keys(weights) as (keyof Features)[];
  const sum = names.reduce((total, name) => total + (weights[name] ?? 0) * features[name], 0);
  return 1 / (1 + Math.exp(-sum));
}

function ruleFor({ query, candidates }: Ranking): Confidence["rule"] {
  const { pinned, exact } = candidates[0]?.signals ?? {};
  if (pinned) return "pinned answer";
  if (SMALL_TALK.test(query.typed)) return "small talk";
  // Every model takes ERR_42 for ERR_43.
  const texts = candidates.map(({ passage, indexed }) => `${passage.document}\n${indexed}`);
  if (lacksCodes(query.typed, texts)) return "another identifier";
  return exact === 1 && !/\s/.test(query.typed) ? "the very identifier" : undefined;
}
