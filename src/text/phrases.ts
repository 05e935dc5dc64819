// A text is compared with another as the set of its runs of three words. The lowest hashes of that
// set stand in for it (a bottom-k MinHash): similar texts share most of them.
import { bodyOf, type Document } from "../core/document.js";

/** Hashes of phrases, ascending. */
export type Phrases = Uint32Array;

const WORDS_PER_PHRASE = 3;
const MOST_CHARACTERS = 1_000_000;
const SKETCH_SIZE = 32;
const WORD =
  /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]|\p{N}+|[^\P{L}\p{Script=Han}]+/gu;

/** Without its front matter, which a copy often lacks, unless that is all that it has. */
export function ownText(document: Pick<Document, "markdown" | "frontMatterLines">): string {
  return bodyOf(document).trim() || document.markdown;
}

export function phrasesOf(text: string): Phrases {
  const words = (text.slice(0, MOST_CHARACTERS).toLowerCase().match(WORD) ?? []).map(fnv);
  const length = Math.min(words.length, WORDS_PER_PHRASE);
  const hashes = new Uint32Array(length && words.length - length + 1).map((_, start) => {
    let hash = 0;
    for (let at = start; at < start + length; at++) hash = mix(hash ^ (words[at] as number));
    return hash;
  });
  return hashes.sort().filter((hash, at) => hash !== hashes[at - 1]);
}

/** Keys by which similar texts find each other. The last tells pages of one long template apart. */
export function sketchOf(phrases: Phrases): Uint32Array {
  const whole = phrases.reduce((sum, hash) => mix(sum ^ hash), 1);
  return Uint32Array.of(...phrases.subarray(0, SKETCH_SIZE), whole);
}

export function packed(hashes: Uint32Array): string {
  return Buffer.from(hashes.buffer, hashes.byteOffset, hashes.byteLength).toString("base64");
}

export function unpacked(text: string): Uint32Array {
  return new Uint32Array(Uint8Array.from(Buffer.from(text, "base64")).buffer);
}

function fnv(word: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < word.length; at++) hash = Math.imul(hash ^ word.charCodeAt(at), 0x01000193);
  return hash;
}

function mix(value: number): number {
  const spread = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  return spread ^ (spread >>> 13);
}
