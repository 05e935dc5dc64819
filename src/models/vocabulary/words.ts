import type { Tokenizer } from "@huggingface/tokenizers";
import type { Definition } from "./tokens.js";

/** Cuts a text into words that have the same tokens alone as they have in the text. */
export type WordCutter = (text: string) => string[];

export function wordCutter(tokenizer: Tokenizer, definition: Definition): WordCutter {
  // WordPiece and SentencePiece never join across white space.
  if (!definition.model.merges) return (text) => text.match(/\S+/g) ?? [];

  // Byte-pair encoding has tokens for white space, so only its own pattern can say where to cut.
  const cut = ownCutter(tokenizer, definition);
  const { normalizer, added_tokens = [] } = definition;
  if (!cut || (normalizer && normalizer.type !== "NFC")) return (text) => [text];
  return (text) => {
    // The library applies the pattern only after it has taken out added tokens and normalised.
    const hasAdded = added_tokens.some(({ content }) => text.includes(content));
    const isNormal = !normalizer || text === text.normalize("NFC");
    return isNormal && !hasAdded ? cut(text) : [text];
  };
}

/** For the two usual forms: a pattern and then bytes, or bytes with their built-in pattern. */
function ownCutter(tokenizer: Tokenizer, { pre_tokenizer }: Definition): WordCutter | undefined {
  const steps = pre_tokenizer?.pretokenizers ?? [pre_tokenizer];
  const last = steps.at(-1);
  if (last?.type !== "ByteLevel" || last.add_prefix_space) return undefined;
  if (steps.length === 2 && steps[0]?.type === "Split") {
    return (text) => tokenizer.pre_tokenizer.tokenizers[0].pre_tokenize_text(text);
  }
  if (last !== pre_tokenizer || last.use_regex === false) return undefined;
  return (text) => text.match(tokenizer.pre_tokenizer.pattern) ?? [];
}
