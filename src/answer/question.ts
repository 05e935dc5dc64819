import type { Query } from "../retrieval/query.js";

const HOW_TO =
  /\bhow (to|\w+ (i|we|you))\b|\bwhat (do|should) (i|we) do\b|\b(steps|command|procedure)\b|怎么|怎样|如何|步骤/i;
const HOW_MUCH = /\bhow (many|much|long|often|soon|far)\b/i;
const QUESTION_WORD = /\b(how|whats?|who|when|wheres?|which|why|can|do|does|is|are|should)\b/i;

/** With up to this many telling words a question asks for one fact, and from that many for several. */
const WORDS = { narrow: 6, broad: 8 };
/** Unspaced text gives a term for each character and each pair, so about four for a word. */
const UNSPACED_TERM =
  /^[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Script=Thai}]/u;

export function isHowTo({ typed }: Query): boolean {
  return HOW_TO.test(typed) && !HOW_MUCH.test(typed);
}

export function asksForAFact(query: Query): boolean {
  return QUESTION_WORD.test(query.typed) && !isHowTo(query);
}

/** From 0 for a question that one sentence can answer to 1 for one that describes a whole task. */
export function breadthOf({ concepts }: Query): number {
  const words = [...concepts.keys()].reduce(
    (sum, term) => sum + (UNSPACED_TERM.test(term) ? 0.25 : 1),
    0,
  );
  return Math.min(1, Math.max(0, (words - WORDS.narrow) / (WORDS.broad - WORDS.narrow)));
}
