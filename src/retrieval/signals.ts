import { differInLanguage } from "../core/scripts.js";
import type { StoredPassage } from "../store/scope.js";
import { linkedAddresses } from "../text/addresses.js";
import { isStopWord, termsOf } from "../text/terms.js";
import type { Hit } from "./hits.js";
import { exactness, literalsOf } from "./literals.js";
import { coverage, type Query, wordsOf } from "./query.js";

/**
 * A passage's score is the sum of its signals times these weights. A new signal is a weight here and
 * a line in `indexSignals` or `textSignals`. docs/search.md tells how the weights were chosen.
 */
export const WEIGHTS = {
  /** Of its vector to the query's, from 0 to 1. */
  similarity: 1,
  /** BM25 of the passage, as a share of the best. */
  passageMatch: 0.3,
  /** BM25 of its document, as a share of the best. */
  documentMatch: 0.3,
  /** The similarity of its document's best passages. One alone may be a passing mention. */
  documentSimilarity: 1,
  /** The share of the query's neighbouring words that are neighbours in it too. */
  pairs: 0.5,
  /** It holds a query's only word. The models find one word a little like every text. */
  onlyWord: 1,
  /** How much it holds of the query's identifiers, quotes or whole wording. */
  exact: 1.5,
  /** For a passage in another language than the query's, which keywords cannot speak for. */
  translation: 0.5,
  outdated: -0.4,
  /** What it takes to pass an outdated passage on its subject, or to stand in for front matter. */
  lift: 1,
  /** Named for this question under `answers` in kb.yaml. */
  pinned: 10,
  /** The reranker's logit. */
  reranker: 0.1,
};

export type Signals = Partial<Record<keyof typeof WEIGHTS, number>>;

/** A document's further passages count for its similarity if they come about this near its best. */
const SUPPORT_WIDTH = 0.1;

export function scoreOf(signals: Signals): number {
  const names = Object.keys(signals) as (keyof Signals)[];
  return names.reduce((sum, name) => sum + WEIGHTS[name] * (signals[name] ?? 0), 0);
}

/** The signals that need no text, for each hit. */
export function indexSignals(hits: Hit[]): Signals[] {
  // A passage without a vector is taken to be about as similar as its keywords suggest.
  const ceiling = Math.max(0.6, ...hits.map(({ similarity = 0 }) => similarity));
  const similarityOf = ({ similarity, passageMatch, documentMatch }: Hit): number =>
    similarity ?? ceiling * (0.5 + 0.2 * (passageMatch + documentMatch));

  const masses = new Map<string, number>();
  for (const hit of hits) {
    const mass = Math.exp(similarityOf(hit) / SUPPORT_WIDTH);
    masses.set(hit.document, (masses.get(hit.document) ?? 0) + mass);
  }
  return hits.map((hit) => ({
    similarity: similarityOf(hit),
    passageMatch: hit.passageMatch,
    documentMatch: hit.documentMatch,
    documentSimilarity: SUPPORT_WIDTH * Math.log(masses.get(hit.document) ?? 1),
  }));
}

/** The signals that come from reading, for each passage. */
export function textSignals(query: Query, passages: (StoredPassage & Partial<Hit>)[]): Signals[] {
  const texts = passages.map(({ indexed, passage, terms }) =>
    [passage.document, indexed, ...linkedAddresses(query.typed, terms)].join("\n"),
  );
  const exact = exactness(literalsOf(query.typed), texts);
  // A word may have several spellings, and so several terms. A Chinese sentence has many.
  const telling = wordsOf(query.typed).filter((word) =>
    termsOf(word).some((term) => query.concepts.has(term)),
  );
  const isOneWord = telling.length === 1 && query.concepts.size <= 3;
  const pairsIn = pairShare(termsOf(query.typed));
  const best = Math.max(0.01, ...passages.map(({ similarity = 0 }) => similarity));
  return passages.map(({ passage, indexed, terms, similarity, passageMatch = 0 }, index) => {
    const isForeign = similarity !== undefined && differInLanguage(query.typed, indexed);
    return {
      pairs: pairsIn(terms.split(" ")),
      ...(isOneWord && { onlyWord: coverage(query, terms.split(" ")) }),
      exact: exact[index],
      ...(isForeign && { translation: Math.max(0, (similarity / best) ** 3 - passageMatch) }),
      ...(passage.outdated && { outdated: 1 }),
    };
  });
}

/** Measures how many of a query's pairs of neighbours some terms hold, passing over stop words. */
function pairShare(query: string[]): (terms: string[]) => number {
  const telling = new Set(query.filter((term) => !isStopWord(term)));
  const pairsOf = (terms: string[]): Set<string> => {
    const pairs = new Set<string>();
    let previous: string | undefined;
    for (const term of terms) {
      if (telling.has(term)) {
        if (previous) pairs.add(`${previous} ${term}`);
        previous = term;
      } else if (previous && !isStopWord(term)) previous = undefined;
    }
    return pairs;
  };
  const wanted = pairsOf(query);
  return (terms) =>
    [...pairsOf(terms)].filter((pair) => wanted.has(pair)).length / (wanted.size || 1);
}
