import { queryTerms, termsOf } from "../text/terms.js";

// What an English question's form says about the answer that it needs.

const YES_OR_NO = /^(is|are|was|were|do|does|did|has|have|can|could|may|must|should|will)\b/i;
const HOW_TO = /\bhow (to|\w+ (i|we|you))\b/i;
const FOR_A_FACT = /^(who|what|when|where|which|why|how)\b/i;
const WORD = /[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?/g;

/** A page on the subject settles a yes or no, a how-to or a claim. It may well lack a given fact. */
export function isOpenQuestion(question: string): boolean {
  if (YES_OR_NO.test(question) || HOW_TO.test(question)) return true;
  return question.endsWith(".") && !FOR_A_FACT.test(question);
}

/** The terms of a question's names: its words with a capital that no sentence's start explains. */
export function namesIn(question: string): string[] {
  // In title case and in capitals, names do not stand out.
  if (!/\b[a-z]/.test(question)) return [];
  const telling = queryTerms(question);
  return question
    .split(/[.?!]\s+/)
    .flatMap(
      (sentence) => sentence.replace(/[A-Za-z]/, (first) => first.toLowerCase()).match(WORD) ?? [],
    )
    .filter((word) => word.length > 1 && /[A-Z]/.test(word))
    .flatMap((word) => termsOf(word).slice(-1))
    .filter((term) => telling.includes(term));
}
