import type { Candidate } from "./candidates.js";

const MOST_PER_DOCUMENT = 2;
/** Further down than this, a document's second passage is worth less than another document's first. */
const HEAD = 3;

/**
 * The best, with no document filling the list unless there is nothing else to fill it with. They
 * come in the order in which they deserve a place, so that a result can be cut from the end.
 */
export function choose(candidates: Candidate[], limit: number): Candidate[] {
  const most = Math.min(MOST_PER_DOCUMENT, Math.ceil(limit / 2));
  const counts = new Map<string, number>();
  const ranked = candidates.map((candidate, rank) => {
    const { document } = candidate.passage;
    const repeats = counts.get(document) ?? 0;
    counts.set(document, repeats + 1);
    return { candidate, rank, repeats };
  });
  return ranked
    .toSorted((a, b) => Number(a.repeats >= most) - Number(b.repeats >= most))
    .slice(0, limit)
    .map(({ candidate, rank, repeats }) => ({ candidate, isSpare: repeats > 0 && rank >= HEAD }))
    .sort((a, b) => Number(a.isSpare) - Number(b.isSpare))
    .map(({ candidate }) => candidate);
}

/** The first of each list, then the second of each, and so on. A passage comes once. */
export function inTurn(lists: Candidate[][]): Candidate[] {
  const turns = lists
    .flatMap((list) => list.map((candidate, turn) => ({ candidate, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ candidate }) => candidate);
  return turns.filter(({ id }, at) => turns.findIndex((other) => other.id === id) === at);
}
