import type { Scope, StoredPassage } from "../store/scope.js";
import { isCommonWord } from "../text/dictionary.js";
import { slipsBetween } from "../text/slips.js";
import { isStopWord, termsOf } from "../text/terms.js";
import { inOwnLanguage } from "./own-language.js";
import { type Expansion, type Query, wordsOf } from "./query.js";

/** Plain words only: an identifier that is one letter off is another identifier. */
const PLAIN_WORD = /^[A-Za-z][a-z]{2,24}$/;
const MOST_SUSPECTS = 4;
const LONGEST_CLIPPED = 6;

/**
 * How the pages write the query's unusual words: in full, as two words, or without a slip. They come
 * from the passages `found` and from those that match loosely, so never from a forbidden page.
 */
export async function otherSpellings(
  scope: Scope,
  query: Query,
  found: StoredPassage[],
): Promise<Expansion[]> {
  const explained = query.expansions.map(({ words }) => words.toLowerCase());
  const unusual = [...new Set(wordsOf(query.typed).filter((word) => PLAIN_WORD.test(word)))]
    .map((word) => word.toLowerCase())
    .filter((word) => !isStopWord(word) && !isCommonWord(word) && !explained.includes(word))
    .filter((word) => query.concepts.has(termsOf(word)[0] as string));
  const joined = joinedForms(query, found);
  if (unusual.length === 0) return joined;

  const unknown = await unknownAmong(scope, unusual, found);
  const passages = [...found, ...(await looseMatches(scope, unknown))];
  const text = passages.map(({ indexed }) => indexed.toLowerCase()).join("\n");
  const vocabulary = byFrequency(text.match(/(?<![\p{L}\p{N}])[a-z]{3,}(?![\p{L}\p{N}])/gu) ?? []);
  const respelt = unusual.flatMap((words): Expansion | [] => {
    const longer = splitForm(words, text) ?? longerForm(words, vocabulary);
    if (longer) return { words, meaning: longer, origin: "longer form" };
    const meaning = unknown.includes(words) ? correction(words, vocabulary) : undefined;
    return meaning ? { words, meaning, origin: "correction" } : [];
  });
  return [...joined, ...inOwnLanguage(query, respelt, passages)];
}

/** "helpdesk" for "help desk" and "help-desk", if the passages found have only the one word. */
function joinedForms({ typed }: Query, found: StoredPassage[]): Expansion[] {
  const text = found.map(({ indexed }) => indexed).join("\n");
  const pairs = wordsOf(typed).map((word, at, all) =>
    word.includes("-") ? word : `${word} ${all[at + 1]}`,
  );
  return pairs.flatMap((words): Expansion | [] => {
    const [, first, second] = /^([a-z]{2,})[ -]([a-z]{3,})$/.exec(words.toLowerCase()) ?? [];
    const meaning = `${first}${second}`;
    // With a capital inside, it is an identifier, whose parts are found anyway.
    if (!first || !text.includes(meaning.slice(1))) return [];
    const holds = (gap: string): boolean =>
      new RegExp(`\\b${first}${gap}${second}`, "i").test(text);
    return holds("") && !holds("[ -]") ? { words, meaning, origin: "longer form" } : [];
  });
}

async function unknownAmong(
  scope: Scope,
  words: string[],
  found: StoredPassage[],
): Promise<string[]> {
  const isFound = (word: string): boolean => {
    const term = ` ${termsOf(word)[0]} `;
    return found.some(({ terms }) => ` ${terms} `.includes(term));
  };
  const suspects = words.filter((word) => !isFound(word)).slice(0, MOST_SUSPECTS);
  const matches = await Promise.all(suspects.map((word) => scope.matchPassages(termsOf(word), 1)));
  return suspects.filter((_, index) => matches[index]?.length === 0);
}

async function looseMatches(scope: Scope, words: string[]): Promise<StoredPassage[]> {
  // The index holds stems, which a misspelt word does not reduce to, so its beginnings are tried too.
  const stems = words.flatMap((word) => [word, word.slice(0, -2), word.slice(0, -4)]);
  const matches = await Promise.all(
    stems.filter(({ length }) => length >= 4).map((stem) => scope.matchPassages([stem], 8, true)),
  );
  return scope.passages([...new Set(matches.flat().map(({ id }) => id))]);
}

function byFrequency(words: string[]): string[] {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts].sort(([a, m], [b, n]) => n - m || a.localeCompare(b)).map(([word]) => word);
}

/** "on-call" for "oncall". */
function splitForm(word: string, text: string): string | undefined {
  const splits = [...word.slice(2, -1)].map(
    (_, at) => `${word.slice(0, at + 2)}[ -]${word.slice(at + 2)}`,
  );
  return word.length < 5 ? undefined : new RegExp(`\\b(?:${splits.join("|")})\\b`).exec(text)?.[0];
}

/** "retrospective" for "retro" and "retros", if the pages prefer the longer form. */
function longerForm(word: string, vocabulary: string[]): string | undefined {
  const [stem] = termsOf(word);
  const used = vocabulary.findIndex((known) => known[0] === word[0] && termsOf(known)[0] === stem);
  const clipped = used < 0 ? word.replace(/(?<=.{4})s$/, "") : word;
  if (clipped.length < 4 || clipped.length > LONGEST_CLIPPED) return undefined;
  return vocabulary
    .slice(0, used < 0 ? undefined : used)
    .find((known) => known.startsWith(clipped) && known.length >= clipped.length + 3);
}

/** A short word is one slip from many others, and a word with its end cut off is another word. */
function correction(word: string, vocabulary: string[]): string | undefined {
  const mostSlips = word.length < 9 ? 1 : 2;
  // The pages may have only the singular.
  const forms = [word, word.replace(/(?<=.{5})s$/, "")];
  const slipsFrom = (known: string): number =>
    Math.min(...forms.map((form) => slipsBetween(form, known)));
  const [nearest] = vocabulary
    .filter((known) => !word.startsWith(known) && (word.length > 4 || isAnagram(word, known)))
    .map((known) => ({ known, slips: slipsFrom(known) }))
    .filter(({ slips }) => slips <= mostSlips)
    .sort((a, b) => a.slips - b.slips);
  return nearest?.known;
}

function isAnagram(one: string, other: string): boolean {
  return one.length === other.length && [...one].sort().join() === [...other].sort().join();
}
