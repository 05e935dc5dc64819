import { createRequire } from "node:module";
import { stem as stemEnglish } from "porter2";

interface Stemmer {
  stem(word: string): string;
}

/** Letters that Unicode does not take apart, as they are typed without their key. */
const LIGATURES: Record<string, string> = {
  ß: "ss",
  œ: "oe",
  æ: "ae",
  ø: "o",
  ı: "i",
  ł: "l",
  đ: "d",
  ð: "d",
  þ: "th",
  ς: "σ",
  ى: "ي",
};
const UMLAUTS: Record<string, string> = { ä: "ae", ö: "oe", ü: "ue", ø: "oe", å: "aa" };
/** In these scripts a mark is an accent or a vowel sign, which people leave out. Й is a letter. */
const ACCENTS = /(?<=[a-zе\p{Script=Greek}\p{Script=Arabic}\p{Script=Hebrew}])\p{M}+/gu;
const ASCII = /^[a-z0-9]+$/;

const stemmers = new Map<string, Stemmer>();

/** Snowball's stemmer for a language, by its English name. The library loads when first needed. */
export function stemmerFor(language: string): Stemmer {
  const stemmer: Stemmer =
    stemmers.get(language) ??
    createRequire(import.meta.url)("snowball-stemmers").newStemmer(language);
  stemmers.set(language, stemmer);
  return stemmer;
}

/** A lower-case word without its accents. */
export function folded(word: string): string {
  if (ASCII.test(word)) return word;
  const plain = word.replace(/[ßœæøıłđðþςى]/g, (letter) => LIGATURES[letter] ?? letter);
  return plain.normalize("NFD").replace(ACCENTS, "").normalize("NFC");
}

/** The ways in which people type a lower-case word: Köln is Koeln and Koln. */
export function spellingsOf(word: string): string[] {
  if (ASCII.test(word)) return [word];
  return [word.replace(/[äöüøå]/g, (letter) => UMLAUTS[letter] ?? letter), word].map(folded);
}

/** By the main language of the word's script. languages.ts adds the other Latin languages. */
export function stemOf(word: string): string {
  if (ASCII.test(word)) return /\d/.test(word) ? word : stemEnglish(word);
  if (/^\p{Script=Cyrillic}+$/u.test(word)) return stemmerFor("russian").stem(word);
  if (/^\p{Script=Arabic}+$/u.test(word)) return stemmerFor("arabic").stem(word);
  return word;
}
