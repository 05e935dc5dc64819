import { createRequire } from "node:module";
import { isCommonWord } from "./dictionary.js";
import { folded, stemmerFor } from "./folding.js";
import { memoizeByWord } from "./memoize.js";
import { isForeignSmallWord } from "./small-words.js";

// Every Latin word is stemmed as English. A page in another language also gets the stems of that
// language, marked so that they match no English page. A query is too short to tell its language,
// so it tries them all.

const LANGUAGES: Record<string, string> = {
  de: "german",
  nl: "dutch",
  sv: "swedish",
  no: "norwegian",
  da: "danish",
  fi: "finnish",
  hu: "hungarian",
  fr: "french",
  es: "spanish",
  pt: "portuguese",
  it: "italian",
  ro: "romanian",
  tr: "turkish",
};
/** These join words into one, as in Kündigungsfrist. */
const COMPOUNDING = new Set([
  "german",
  "dutch",
  "swedish",
  "norwegian",
  "danish",
  "finnish",
  "hungarian",
]);
const STEM = "~";
const PART = "^";
const SHORTEST_PART = 3;
/** The most letters that a root of one syllable has, as in "Schlichtung". */
const LONGEST_SYLLABLE = 8;
/** With fewer words than this, the language of a page is a guess. */
const FEW_WORDS = 20;
const WORD = /\p{Script=Latin}{3,40}/gu;
const ENGLISH =
  /\b(the|and|to|you|with|that|this|are|from|how|what|which|who|where|when|does|can|my)\b/gi;

function isEnglish(text: string): boolean {
  return (text.match(ENGLISH)?.length ?? 0) * 20 >= (text.match(WORD)?.length ?? 0);
}

/** Whether the terms of a passage show that it was read in another language than English. */
export function hasLanguageTerms(terms: string): boolean {
  return terms.includes(` ${STEM}`);
}

/** The languages to read a page in, if it is written in Latin letters and is not English. */
export function languagesOf(text: string): string[] {
  const sample = text.slice(0, 2000);
  const words = wordsOf(sample);
  const isShort = words.length < FEW_WORDS;
  // A few English words may well have no "the" among them.
  const isPlain = isShort && words.filter(isCommonWord).length * 2 > words.length;
  if (isPlain || isEnglish(sample)) return [];
  const { detect } = createRequire(import.meta.url)("tinyld");
  const language = LANGUAGES[detect(sample, { only: ["en", ...Object.keys(LANGUAGES)] })];
  // Lest a wrong guess hide the parts of its compounds.
  const isDoubtful = isShort && !COMPOUNDING.has(language ?? "");
  return [...(language ? [language] : []), ...(isDoubtful ? ["german"] : [])];
}

/** In their own case, since that of an I depends on the language. */
function writtenWordsOf(text: string): string[] {
  return text.normalize("NFC").replaceAll("\u00ad", "").match(WORD) ?? [];
}

function wordsOf(text: string): string[] {
  return writtenWordsOf(text).map((word) => word.toLowerCase());
}

/** In Turkish the capital of ı is I, and that of i is İ. */
function lowerIn(language: string, word: string): string {
  const dotted = word.replaceAll("İ", "i");
  return (language === "turkish" ? dotted.replaceAll("I", "ı") : dotted).toLowerCase();
}

function stemIn(language: string, word: string): string {
  return folded(stemmerFor(language).stem(lowerIn(language, word)));
}

/** Without a dictionary, any beginning or end of a long word may be a word. These are their stems. */
function partsOf(language: string, word: string, stem: string): string[] {
  const parts = new Set<string>();
  for (let length = SHORTEST_PART; length <= stem.length - SHORTEST_PART; length++) {
    parts.add(stem.slice(0, length)).add(stem.slice(-length));
  }
  const ending = sparedEnding(language, word, stem);
  const longestRoot = ending ? Math.min(LONGEST_SYLLABLE, stem.length - SHORTEST_PART) : 0;
  for (let root = 2; root <= longestRoot; root++) parts.add(stem.slice(-root) + ending);
  return [...parts].filter((part) => !isForeignSmallWord(part));
}

/** What a stemmer cuts from a compound and leaves on a short word: the "ung" of "Brandschutzübung". */
function sparedEnding(language: string, word: string, stem: string): string {
  const plain = folded(lowerIn(language, word));
  if (plain.length <= stem.length || stem.length <= SHORTEST_PART) return "";
  return stemIn(language, plain.slice(stem.length - SHORTEST_PART)).slice(SHORTEST_PART);
}

const pageTerms = memoizeByWord((key: string): string[] => {
  const [language = "", word = ""] = key.split(" ");
  const stem = stemIn(language, word);
  const parts = COMPOUNDING.has(language) ? partsOf(language, word, stem) : [];
  return [STEM + stem, ...parts.map((part) => PART + part)];
});

/** The further terms of a text in those languages. */
export function languageTerms(languages: string[], text: string): string[] {
  return languages.flatMap((language) =>
    writtenWordsOf(text).flatMap((word) => pageTerms(`${language} ${word}`)),
  );
}

/** The terms by which a word of this query finds its other forms, its compounds and its parts. */
export function otherForms(query: string, word: string): string[] {
  return isEnglish(query) ? [] : writtenWordsOf(word).flatMap((one) => formsOf(one));
}

/** Remembered, since a search builds its query several times, and each word meets every stemmer. */
const formsOf = memoizeByWord((word: string): string[] => {
  const stems = Object.values(LANGUAGES).map((language) => stemIn(language, word));
  const parts = partsOf("german", word, stemIn("german", word));
  const forms = stems.flatMap((stem) => [STEM + stem, PART + stem]);
  return [...new Set([...forms, ...parts.map((part) => STEM + part)])];
});
