import type { StoredPassage } from "../store/scope.js";
import { isCommonWord } from "../text/dictionary.js";
import { hasLanguageTerms } from "../text/languages.js";
import { isForeignSmallWord } from "../text/small-words.js";
import { termsOf } from "../text/terms.js";
import { type Expansion, type Query, wordsOf } from "./query.js";

/** Codes and names in capitals belong to no language. */
const LATIN_WORD = /^\p{Script=Latin}(?:(?=\p{Ll})\p{Script=Latin})+$/u;

/**
 * The other spellings, less the English ones if the question is not English: the French "demande" is
 * no slip for "demand". A question is too short for a detector, so its other words are counted.
 */
export function inOwnLanguage(
  { typed, expansions }: Query,
  spellings: Expansion[],
  passages: StoredPassage[],
): Expansion[] {
  if (spellings.length === 0) return spellings;
  // English pages have their own words, such as "kubectl", which no dictionary lists.
  const english = passages.filter(({ terms }) => !hasLanguageTerms(terms));
  const used = new Set(english.flatMap(({ terms }) => terms.split(" ")));
  const isEnglish = (word: string): boolean =>
    !isForeignSmallWord(word) &&
    (isCommonWord(word) || termsOf(word).every((term) => used.has(term)));

  const explained = [...expansions, ...spellings].map(({ words }) => words.toLowerCase());
  const others = wordsOf(typed)
    .filter((word) => LATIN_WORD.test(word))
    .map((word) => word.toLowerCase())
    .filter((word) => !explained.includes(word));
  const isForeign = others.length > 0 && others.filter(isEnglish).length * 2 <= others.length;
  return isForeign ? spellings.filter(({ meaning }) => !isEnglish(meaning)) : spellings;
}
