import { Tokenizer } from "@huggingface/tokenizers";
import { type ScriptSupport, scriptsOf } from "../core/scripts.js";
import { memoizeByWord } from "../text/memoize.js";
import { readModelFile } from "./model-files.js";

export interface Encoding {
  ids: number[];
  /** 0 for the first text of a pair, 1 for the second. */
  types: number[];
}

interface Definition {
  model: { merges?: unknown };
  pre_tokenizer?: { type: string };
  added_tokens?: { content: string }[];
}

/** Printable ASCII, without the bracket that opens a special token such as [SEP]. */
const PLAIN_WORD = /^[!-Z\\-~]+$/;
const PARTS = /[A-Za-z0-9]+|./g;

/**
 * A model's tokenizer, with a cache by word. WordPiece and SentencePiece never join across white
 * space, so the result is the same, and ten times as fast. Byte-pair encoding has tokens for white
 * space, so it is given whole texts.
 */
export class WordTokenizer {
  readonly #tokenizer: Tokenizer;
  readonly #word: (word: string) => number[] = memoizeByWord((word) => {
    const parts = this.#cutsAtPunctuation && PLAIN_WORD.test(word) ? word.match(PARTS) : null;
    if (parts && parts.length > 1) return parts.flatMap(this.#word);
    return this.#uncached(word);
  });
  /** Then paths, URLs and words before a comma share the cached parts of others. */
  readonly #cutsAtPunctuation: boolean;
  readonly #isBytePair: boolean;

  constructor(folder: string) {
    const definition = readModelFile<Definition>(folder, "tokenizer.json");
    this.#tokenizer = new Tokenizer(definition, readModelFile(folder, "tokenizer_config.json"));
    this.#isBytePair = definition.model.merges !== undefined;
    this.#cutsAtPunctuation =
      definition.pre_tokenizer?.type === "BertPreTokenizer" &&
      !definition.added_tokens?.some(({ content }) => PLAIN_WORD.test(content));
  }

  count(text: string): number {
    if (this.#isBytePair) return this.#uncached(text).length;
    let total = 0;
    for (const word of text.match(/\S+/g) ?? []) total += this.#word(word).length;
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

  scripts(): ScriptSupport {
    return scriptsOf(this.#tokenizer.get_vocab().keys());
  }

  #ids(text: string): number[] {
    if (this.#isBytePair) return this.#uncached(text);
    return (text.match(/\S+/g) ?? []).flatMap((word) => this.#word(word));
  }

  #uncached(text: string): number[] {
    return text ? this.#tokenizer.encode(text, { add_special_tokens: false }).ids : [];
  }
}
