import { isStopWord, termsOf } from "./terms.js";

export interface Abbreviation {
  short: string;
  long: string;
}

/** "paid time off (PTO)", or "PTO (paid time off)". */
const LONG_FIRST = /\(([A-Z][A-Za-z&]{0,6}[A-Z])s?\)/g;
const SHORT_FIRST = /\b([A-Z][A-Za-z&]{0,6}[A-Z])s? \(([A-Za-z][A-Za-z &'-]{5,80})\)/g;
const MOST_WORDS = 8;

/** The abbreviations that a text spells out. */
export function abbreviationsIn(text: string): Abbreviation[] {
  const written = [
    ...[...text.matchAll(LONG_FIRST)].map(({ 1: short, index }) => {
      return [short, text.slice(Math.max(0, index - 100), index)];
    }),
    ...[...text.matchAll(SHORT_FIRST)].map(([, short, long]) => [short, long]),
  ];
  return written.flatMap(([short = "", before = ""]) => {
    const long = spelledOut(short, before);
    return long ? { short, long } : [];
  });
}

/** The last words of the text, if their initials are the abbreviation. Small words may be skipped. */
function spelledOut(short: string, text: string): string | undefined {
  const letters = [...short.toLowerCase().replaceAll("&", "")];
  const words = text.match(/[A-Za-z']+/g)?.slice(-MOST_WORDS) ?? [];
  let from = words.length;
  while (letters.length > 0 && from > 0) {
    const word = (words[--from] as string).toLowerCase();
    if (word[0] === letters.at(-1)) letters.pop();
    else if (!isStopWord(word)) return undefined;
  }
  return letters.length === 0 ? words.slice(from).join(" ") : undefined;
}

/** The term under which the index lists the passages that define a short or a long form. */
export function definitionTerm(phrase: string): string {
  const terms = termsOf(phrase.toLowerCase());
  const telling = terms.filter((term) => !isStopWord(term));
  return `=${telling.length > 0 ? telling.join("_") : phrase}`;
}
