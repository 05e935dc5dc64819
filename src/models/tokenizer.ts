import type { Tokenizer } from "@huggingface/tokenizers";
import { memoizeByWord } from "../text/memoize.js";
import { readModelFile } from "./model-files.js";
import { libraryTokenizer, type PackedTokenizer, unpack } from "./vocabulary/packed-tokenizer.js";
import type { Definition } from "./vocabulary/tokens.js";
import { type WordCutter, wordCutter } from "./vocabulary/words.js";

export interface Encoding {
  ids: number[];
  /** 0 for the first text of a pair, 1 for the second. */
  types: number[];
}

/** Printable ASCII, without the bracket that opens a special token such as [SEP]. */
const PLAIN_WORD = /^[!-Z\\-~]+$/;
const PARTS = /[A-Za-z0-9]+|./g;

/** A model's tokenizer, with a cache by word. The result is the same, and ten times as fast. */
export class WordTokenizer {
  readonly #tokenizer: Tokenizer;
  readonly #word: (word: string) => number[] = memoizeByWord((word) => {
    const parts = this.#cutsAtPunctuation && PLAIN_WORD.test(word) ? word.match(PARTS) : null;
    if (parts && parts.length > 1) return parts.flatMap(this.#word);
    return this.#uncached(word);
  });
  /** Then paths, URLs and words before a comma share the cached parts of others. */
  readonly #cutsAtPunctuation: boolean;
  readonly #wordsOf: WordCutter;

  /** `packed` only saves time and memory. */
  constructor(folder: string, packed?: PackedTokenizer) {
    const definition = packed?.definition ?? readModelFile<Definition>(folder, "tokenizer.json");
    this.#tokenizer = packed ? unpack(folder, packed) : libraryTokenizer(folder, definition);
    this.#wordsOf = wordCutter(this.#tokenizer, definition);
    this.#cutsAtPunctuation =
      definition.pre_tokenizer?.type === "BertPreTokenizer" &&
      !definition.added_tokens?.some(({ content }) => PLAIN_WORD.test(content));
  }

  count(text: string): number {
    let total = 0;
    for (const word of this.#wordsOf(text)) total += this.#word(word).length;
    return total;
  }

  /** One text or a pair, between the model's special tokens, cut to `maxTokens`. */
  encode(maxTokens: number, first: string, second?: string): Encoding {
    // The library lays out two one-token texts, which are then swapped for the real ones.
    const [placeholder] = this.#word("a");
    const frame = this.#tokenizer.encode("a", {
      text_pair: second === undefined ? null : "a",
      return_token_type_ids: true,
    });
    const texts = second === undefined ? [first] : [first, second];
    const room = maxTokens - frame.ids.length + texts.length;
    const head = this.#ids(first).slice(0, second === undefined ? room : room >> 1);
    const parts = [head, this.#ids(second ?? "").slice(0, room - head.length)];

    const encoding: Encoding = { ids: [], types: [] };
    for (const [index, id] of frame.ids.entries()) {
      const ids = id === placeholder ? (parts.shift() ?? []) : [id];
      encoding.ids.push(...ids);
      encoding.types.push(...ids.map(() => frame.token_type_ids?.[index] ?? 0));
    }
    return encoding;
  }

  #ids(text: string): number[] {
    return this.#wordsOf(text).flatMap((word) => this.#word(word));
  }

  #uncached(text: string): number[] {
    return text ? this.#tokenizer.encode(text, { add_special_tokens: false }).ids : [];
  }
}
