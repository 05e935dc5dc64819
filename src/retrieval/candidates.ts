import type { Passage } from "../core/passage.js";
import type { Scope, StoredPassage } from "../store/scope.js";
import type { Hit } from "./hits.js";
import type { Query } from "./query.js";
import { indexSignals, type Signals, scoreOf, textSignals } from "./signals.js";

/** A passage with the evidence for it. */
export interface Candidate extends StoredPassage {
  signals: Signals;
  score: number;
  /** As the embedding model measured it. Absent if either side has no vector. */
  similarity?: number;
  vector?: Float32Array;
  /** The reranker's, if it read this passage. */
  logit?: number;
}

const SHORTLIST = 30;
/** The best of each index are always read, since their text may show what the sum does not. */
const BEST_OF_EACH = 6;
/** When passages are picked for reading or reranking, each further one of a document costs this. */
const REPEAT_COST = 0.06;
/** Beyond this many, a document's passages come after all others. */
const MOST_REPEATS = 8;
/** On the scale that results show. Below it a passage is only the least bad of unrelated ones. */
export const LEAST_SCORE = 0.1;
/** Where even the best is weak, this many are worth a look if their sums come this near to it. */
const WEAK = { count: 4, margin: 0.5 };

/** Reads the most promising hits, and gives them best first. Copies of a passage take one place. */
export async function readCandidates(
  scope: Scope,
  query: Query,
  hits: Hit[],
  wanted: number,
): Promise<Candidate[]> {
  const scored = indexSignals(hits)
    .map((signals, index) => ({ ...(hits[index] as Hit), signals, score: scoreOf(signals) }))
    .sort((a, b) => b.score - a.score || a.document.localeCompare(b.document));
  // The map keeps the last of each body, which is the best.
  const distinct = [...new Map(scored.toReversed().map((hit) => [hit.body, hit])).values()];
  const bestBy = (name: keyof Signals): typeof scored =>
    distinct
      .toSorted((a, b) => (b.signals[name] ?? 0) - (a.signals[name] ?? 0))
      .slice(0, BEST_OF_EACH);
  const shortlist = [
    ...spread(distinct, ({ document }) => document).slice(0, Math.max(SHORTLIST, wanted * 2)),
    ...bestBy("passageMatch"),
    ...bestBy("similarity"),
  ];

  const byId = new Map(shortlist.map((hit) => [hit.id, hit]));
  const read = (await scope.passages([...byId.keys()])).map((stored) => {
    const hit = byId.get(stored.id) as (typeof scored)[number];
    const { signals, similarity, vector, passageMatch } = hit;
    return { ...stored, signals, similarity, vector, passageMatch, score: 0 };
  });
  const further = textSignals(query, read);
  return read.map((one, index) => withSignals(one, further[index] as Signals)).sort(byScore);
}

export function withSignals(candidate: Candidate, more: Signals): Candidate {
  const signals = { ...candidate.signals, ...more };
  return { ...candidate, signals, score: scoreOf(signals) };
}

/** With at least that score. */
export function lifted(candidate: Candidate, score: number): Candidate {
  if (candidate.score >= score) return candidate;
  return withSignals(candidate, { lift: (candidate.signals.lift ?? 0) + score - candidate.score });
}

/** Ties go by name and place, so that the order does not depend on how the store is laid out. */
export function byScore(a: Candidate, b: Candidate): number {
  const [one, other] = [a.passage, b.passage];
  return (
    b.score - a.score || one.document.localeCompare(other.document) || one.lines[0] - other.lines[0]
  );
}

/** Best first, except that a document's further passages are put back a little. */
export function spread<Item extends { score: number }>(
  items: Item[],
  documentOf: (item: Item) => string,
): Item[] {
  const seen = new Map<string, number>();
  return items
    .toSorted((a, b) => b.score - a.score)
    .map((item) => {
      const repeats = seen.get(documentOf(item)) ?? 0;
      seen.set(documentOf(item), repeats + 1);
      return { item, worth: item.score - (repeats < MOST_REPEATS ? REPEAT_COST * repeats : 100) };
    })
    .sort((a, b) => b.worth - a.worth)
    .map(({ item }) => item);
}

export function withoutPadding(candidates: Candidate[]): Candidate[] {
  const best = candidates[0]?.score ?? 0;
  return candidates.filter(
    ({ score }, rank) =>
      shownScore(score) >= LEAST_SCORE || (rank < WEAK.count && best - score <= WEAK.margin),
  );
}

/** Between 0 and 1, where a middling match has about a half. */
export function shownScore(score: number): number {
  return Number((1 / (1 + Math.exp(-1.5 * (score - 1.8)))).toFixed(3));
}

export function toPassage({ passage, score }: Candidate): Passage {
  return { ...passage, score: shownScore(score) };
}
