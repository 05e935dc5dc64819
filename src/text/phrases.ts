import { fingerprint } from "../core/hash.js";

const WORDS_PER_PHRASE = 3;
const SAMPLE = 32;
const WORD = /\p{Script=Han}|[\p{L}\p{N}]+/gu;

/** The lowest hashes of a text's phrases. Texts that are mostly the same share most of them. */
export function phraseSample(text: string): string[] {
  const words = text.slice(0, 100_000).toLowerCase().match(WORD) ?? [];
  const starts = words.slice(0, Math.max(1, words.length - WORDS_PER_PHRASE + 1));
  const hashes = starts.map((_, at) =>
    fingerprint(words.slice(at, at + WORDS_PER_PHRASE).join(" ")).slice(0, 10),
  );
  return [...new Set(hashes)].sort().slice(0, SAMPLE);
}
