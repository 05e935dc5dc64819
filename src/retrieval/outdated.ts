import { byScore, type Candidate, lifted } from "./candidates.js";
import { coverage, type Query } from "./query.js";
import type { QueryVector } from "./question-embedder.js";

/** The similarity from which two passages speak of the same thing. */
const SAME_SUBJECT = 0.5;
/** So does one with a word of the question, and this share of the other's words or similarity. */
const SHARE = { words: 0.6, similarity: 0.45 };
/** Or with such a word and this logit. Unrelated text gets about -11. */
const ON_THE_SUBJECT = -6;
const MARGIN = 0.01;

/** Lifts a current passage just above each outdated one that speaks of the same thing. */
export function currentFirst(
  query: Query,
  candidates: Candidate[],
  vector: QueryVector | undefined,
): Candidate[] {
  const wordsOf = ({ terms }: Candidate): number => coverage(query, terms.split(" "));
  const isAlike = (old: Candidate, other: Candidate): boolean => {
    const between = old.vector && other.vector && vector?.between(old.vector, other.vector);
    if (between && between >= SAME_SUBJECT) return true;
    const isAsNear = (other.similarity ?? 0) >= SHARE.similarity * (old.similarity ?? Infinity);
    const isRelevant = (other.logit ?? -Infinity) >= ON_THE_SUBJECT;
    return (
      wordsOf(other) > 0 && (isAsNear || isRelevant || wordsOf(other) >= SHARE.words * wordsOf(old))
    );
  };

  const scores = new Map<Candidate, number>();
  for (const old of candidates.filter(({ signals }) => signals.outdated && !signals.pinned)) {
    const current = candidates.find((other) => !other.signals.outdated && isAlike(old, other));
    if (current && !scores.has(current)) scores.set(current, old.score + MARGIN);
  }
  return candidates.map((one) => lifted(one, scores.get(one) ?? one.score)).sort(byScore);
}
