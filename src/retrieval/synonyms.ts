import type { Scope } from "../store/scope.js";
import { abbreviationsIn, definitionTerm } from "../text/abbreviations.js";
import { isCommonWord } from "../text/dictionary.js";
import { isStopWord, termsOf } from "../text/terms.js";
import { type Expansion, type Query, wordsOf } from "./query.js";
import { SHORTHAND } from "./shorthand.js";

const LONGEST_PHRASE = 6;
const MOST_WORDS = 60;
const MOST_DEFINITIONS = 12;

/** The query's words that kb.yaml lists under `synonyms`, with the others of their group. */
export function synonymsOf(groups: string[][], question: string): Expansion[] {
  const phrases = groups.length > 0 ? phrasesOf(question) : new Map();
  return groups.flatMap((group) =>
    group.flatMap((member) => {
      const words = wordsMatching(phrases, question, member);
      const others = words ? group.filter((other) => other !== member) : [];
      return others.map((meaning): Expansion => ({ words, meaning, origin: "synonym" }));
    }),
  );
}

/** Its abbreviations and their long forms: by the pages that this reader may see, or by common use. */
export async function abbreviationsOf(
  scope: Scope,
  { typed, expansions }: Query,
): Promise<Expansion[]> {
  // A page may define CAP, and "cap" still means a limit.
  const defined = (await definedIn(scope, phrasesOf(typed))).filter(
    ({ words }) => words.length < 3 || /[A-Z]{2}/.test(words) || !isCommonWord(words.toLowerCase()),
  );
  const common = wordsOf(typed).flatMap((words): Expansion[] => {
    const key = words.toLowerCase();
    const meanings = SHORTHAND.get(key) ?? SHORTHAND.get(key.replace(/(?<=..)s$/, "")) ?? [];
    if (defined.some((one) => one.words === words)) return [];
    return meanings.map((meaning) => ({ words, meaning, origin: "abbreviation" }));
  });
  return [...defined, ...common].filter(
    ({ words }) => !expansions.some((one) => one.words === words),
  );
}

/** Each run of a few words, by the term under which its definition would be indexed. */
function phrasesOf(question: string): Map<string, string> {
  const words = wordsOf(question).slice(0, MOST_WORDS);
  // In capitals, "IT" is a name.
  const isSmall = (word = ""): boolean => termsOf(word).every(isStopWord);
  const phrases = new Map<string, string>();
  for (const [start, first] of words.entries()) {
    const last = isSmall(first) ? start : Math.min(words.length, start + LONGEST_PHRASE);
    for (let end = start + 1; end <= last; end++) {
      const phrase = words.slice(start, end).join(" ");
      if (!isSmall(words[end - 1])) phrases.set(definitionTerm(phrase), phrase);
    }
  }
  return phrases;
}

/** The query's words that are this member of a group of synonyms, or nothing. */
function wordsMatching(phrases: Map<string, string>, question: string, member: string): string {
  // Chinese has no spaces to tell its words by.
  const isUnspaced = /\p{Script=Han}/u.test(member);
  if (isUnspaced && wordsOf(question).some((run) => run.includes(member))) return member;
  return phrases.get(definitionTerm(member)) ?? "";
}

async function definedIn(scope: Scope, phrases: Map<string, string>): Promise<Expansion[]> {
  const matches = await scope.matchPassages([...phrases.keys()], MOST_DEFINITIONS);
  const passages = await scope.passages(matches.map(({ id }) => id));
  const definitions = passages.flatMap(({ indexed }) => abbreviationsIn(indexed));
  return definitions
    .sort((a, b) => a.long.localeCompare(b.long))
    .flatMap(({ short, long }) => [
      { words: phrases.get(definitionTerm(short)), meaning: long },
      { words: phrases.get(definitionTerm(long)), meaning: short },
    ])
    .flatMap(({ words, meaning }) => (words ? { words, meaning, origin: "abbreviation" } : []));
}
