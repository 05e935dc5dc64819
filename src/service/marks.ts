import { queryTerms, termsOf } from "../text/terms.js";

const SPACED_WORD = /(?:(?!\p{Script=Han})[\p{L}\p{N}_])+/gu;
const CHINESE_PAIR = /^\p{Script=Han}{2}$/u;

/** The words of the texts, as they are written there, that the query's terms match. */
export function matchingWords(query: string, texts: string[]): string[] {
  const wanted = queryTerms(query);
  const words = new Set(texts.flatMap((text) => text.match(SPACED_WORD) ?? []));
  return [
    ...[...words].filter((word) => wanted.includes(termsOf(word).at(-1) ?? "")),
    ...wanted.filter((term) => CHINESE_PAIR.test(term)),
  ];
}
