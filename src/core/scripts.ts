import { isOtherThanEnglish } from "./english.js";

/** Writing systems, as far as they decide whether a model can read a text. */
const SCRIPTS = {
  Latin: /\p{Script=Latin}/gu,
  Han: /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/gu,
  Hangul: /\p{Script=Hangul}/gu,
  Cyrillic: /\p{Script=Cyrillic}/gu,
  Greek: /\p{Script=Greek}/gu,
  Arabic: /\p{Script=Arabic}/gu,
  Hebrew: /\p{Script=Hebrew}/gu,
  Devanagari: /\p{Script=Devanagari}/gu,
  Thai: /\p{Script=Thai}/gu,
};

export type Script = keyof typeof SCRIPTS;

/** What a model reads: some scripts, only the English in the Latin one, or any text. */
export type ScriptSupport = Script[] | "English" | "any";

/** One Han or Hangul character says about as much as this many letters. */
const LETTERS_PER_SYLLABLE = 4;
const NOT_LATIN = /[^\P{L}\p{Script=Latin}]/u;

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

/** True if at least half of what the text says is written in those scripts. */
export function canRead(scripts: ScriptSupport, text: string): boolean {
  if (scripts === "any") return true;
  if (scripts === "English") return canRead(["Latin"], text) && !isOtherThanEnglish(text);
  if (scripts.includes("Latin") && !NOT_LATIN.test(text)) return true;
  let total = count(text, /\p{L}/gu);
  let readable = 0;
  for (const script of Object.keys(SCRIPTS) as Script[]) {
    const letters = count(text, SCRIPTS[script]);
    const weight = script === "Han" || script === "Hangul" ? LETTERS_PER_SYLLABLE : 1;
    total += letters * (weight - 1);
    if (scripts.includes(script)) readable += letters * weight;
  }
  return readable * 2 >= total;
}

/**
 * An English vocabulary holds a few hundred stray characters of other scripts. A model that was
 * trained on a script has thousands of tokens in it.
 */
export function scriptsOf(vocabulary: Iterable<string>): ScriptSupport {
  const tokens = [...vocabulary];
  const foreign = tokens.filter((token) => NOT_LATIN.test(token));
  const known = (Object.keys(SCRIPTS) as Script[]).filter((script) => {
    const candidates = script === "Latin" ? tokens : foreign;
    return candidates.filter((token) => token.search(SCRIPTS[script]) >= 0).length >= 2000;
  });
  return known.length > 4 ? "any" : known;
}

/** Whether the two are plainly in different languages, and so can share few words. */
export function differInLanguage(one: string, other: string): boolean {
  const kindOf = (text: string): number =>
    Number(canRead(["Latin"], text)) + Number(canRead("English", text));
  return kindOf(one) !== kindOf(other);
}
