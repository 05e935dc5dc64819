import { byScore, type Candidate, lifted } from "./candidates.js";
import { coverage, type Query } from "./query.js";
import type { QueryVector } from "./question-embedder.js";

/** The similarity from which two passages speak of the same thing. */
const SAME_SUBJECT = 0.55;
/** Without vectors: the share of the outdated passage's words of the question that the other has. */
const SAME_WORDS = 0.6;
const MARGIN = 0.01;

/** Lifts a current passage just above each outdated one that speaks of the same thing. */
export function currentFirst(
  query: Query,
  candidates: Candidate[],
  vector: QueryVector | undefined,
): Candidate[] {
  const wordsOf = ({ terms }: Candidate): number => coverage(query, terms.split(" "));
  const isAlike = (old: Candidate, other: Candidate): boolean =>
    vector && old.vector && other.vector
      ? vector.between(old.vector, other.vector) >= SAME_SUBJECT || wordsOf(other) === 1
      : wordsOf(other) > 0 && wordsOf(other) >= SAME_WORDS * wordsOf(old);

  const scores = new Map<Candidate, number>();
  for (const old of candidates.filter(({ signals }) => signals.outdated && !signals.pinned)) {
    const current = candidates.find((other) => !other.signals.outdated && isAlike(old, other));
    if (current && !scores.has(current)) scores.set(current, old.score + MARGIN);
  }
  return candidates.map((one) => lifted(one, scores.get(one) ?? one.score)).sort(byScore);
}
