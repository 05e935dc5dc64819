import { createRequire } from "node:module";
import { isOtherThanEnglish } from "../core/english.js";
import { canRead } from "../core/scripts.js";

/** How much a page says in each language, by ISO 639-1 code, in letters or their like. */
export type Amounts = Record<string, number>;

const UNKNOWN = "und";
/** One huge table must not outweigh a wiki. */
const MOST_OF_A_PAGE = 50_000;
const SYLLABLE = /[\p{Script=Han}\p{Script=Hangul}]/gu;
const LETTERS_PER_SYLLABLE = 3;
const SAMPLE = 2000;

const NAMES = new Intl.DisplayNames("en", { type: "language" });
const LIST = new Intl.ListFormat("en");

export function isEnglishText(text: string): boolean {
  return canRead("English", text);
}

/** Whatever shows no other language, such as code, counts as English. */
export function languageCodeOf(text: string): string {
  if (isEnglishText(text)) return "en";
  const sample = text.slice(0, SAMPLE);
  // The detector goes by the commonest letters, and names in Latin ones would outnumber the rest.
  const own = isOtherThanEnglish(sample) ? sample : sample.replace(/\p{Script=Latin}+/gu, " ");
  const code: string = createRequire(import.meta.url)("tinyld").detect(own);
  return code && code !== "en" ? code : UNKNOWN;
}

/** Passage by passage, since a page may say everything twice. All that is not English is one language. */
export function amountsOf(passages: string[]): Amounts {
  const others = passages.filter((text) => !isEnglishText(text));
  const amountOf = (texts: string[]): number =>
    texts.reduce(
      (sum, text) =>
        sum + text.length + (text.match(SYLLABLE)?.length ?? 0) * (LETTERS_PER_SYLLABLE - 1),
      0,
    );
  const [all, other] = [amountOf(passages), amountOf(others)];
  const scale = Math.min(1, MOST_OF_A_PAGE / all);
  return {
    ...(all > other && { en: Math.ceil((all - other) * scale) }),
    ...(other > 0 && { [languageCodeOf(others.join("\n"))]: Math.ceil(other * scale) }),
  };
}

/** Each language's share of these pages, the largest first. */
export function sharesOf(pages: Amounts[]): Map<string, number> {
  const sums = new Map<string, number>();
  for (const [code, amount] of pages.flatMap(Object.entries)) {
    sums.set(code, (sums.get(code) ?? 0) + amount);
  }
  const total = [...sums.values()].reduce((sum, amount) => sum + amount, 0);
  return new Map([...sums].sort((a, b) => b[1] - a[1]).map(([code, sum]) => [code, sum / total]));
}

/** As in "Chinese and German". */
export function languagesNamed(codes: string[]): string {
  return LIST.format(
    codes.map((code) => (code === UNKNOWN ? "another language" : (NAMES.of(code) ?? code))),
  );
}
