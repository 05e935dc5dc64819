import { createRequire } from "node:module";
import { folded, stemmerFor } from "./folding.js";
import { memoizeByWord } from "./memoize.js";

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
const SHORTEST_PART = 4;
const WORD = /\p{Script=Latin}{3,40}/gu;
const ENGLISH =
  /\b(the|and|to|you|with|that|this|are|from|how|what|which|who|where|when|does|can|my)\b/gi;

function isEnglish(text: string): boolean {
  return (text.match(ENGLISH)?.length ?? 0) * 20 >= (text.match(WORD)?.length ?? 0);
}

/** The language of a page, if it is written in Latin letters and is not English. */
export function languageOf(text: string): string | undefined {
  const sample = text.slice(0, 2000);
  if (isEnglish(sample)) return undefined;
  const { detect } = createRequire(import.meta.url)("tinyld");
  return LANGUAGES[detect(sample, { only: ["en", ...Object.keys(LANGUAGES)] })];
}

function wordsOf(text: string): string[] {
  return text.normalize("NFC").replaceAll("\u00ad", "").toLowerCase().match(WORD) ?? [];
}

function stemIn(language: string, word: string): string {
  return folded(stemmerFor(language).stem(word));
}

/** Without a dictionary, any beginning or end of a long word may be a word. */
function partsOf(stem: string): string[] {
  const parts: string[] = [];
  for (let length = SHORTEST_PART; length <= stem.length - 3; length++) {
    parts.push(stem.slice(0, length), stem.slice(-length));
  }
  return parts;
}

const pageTerms = memoizeByWord((key: string): string[] => {
  const [language = "", word = ""] = key.split(" ");
  const stem = stemIn(language, word);
  const parts = COMPOUNDING.has(language) ? partsOf(stem) : [];
  return [STEM + stem, ...parts.map((part) => PART + part)];
});

/** The further terms of a text in that language. */
export function languageTerms(language: string | undefined, text: string): string[] {
  return language ? wordsOf(text).flatMap((word) => pageTerms(`${language} ${word}`)) : [];
}

/** The terms by which a word of this query finds its other forms, its compounds and its parts. */
export function otherForms(query: string, word: string): string[] {
  if (isEnglish(query)) return [];
  return wordsOf(word).flatMap((one) => {
    const stems = Object.values(LANGUAGES).map((language) => stemIn(language, one));
    const parts = partsOf(stemIn("german", one));
    return [
      ...new Set([
        ...stems.flatMap((stem) => [STEM + stem, PART + stem]),
        ...parts.map((part) => STEM + part),
      ]),
    ];
  });
}
