import { Tokenizer } from "@huggingface/tokenizers";
import { type ScriptSupport, scriptsOf } from "../../core/scripts.js";
import { readModelFile } from "../model-files.js";

/** The fields of tokenizer.json that matter here. */
export interface Definition {
  model: {
    vocab: Record<string, number> | [token: string, score: number][];
    merges?: unknown[];
  };
  normalizer?: { type: string } | null;
  pre_tokenizer?: PreTokenizer | null;
  decoder?: { type: string } | null;
  added_tokens?: { content: string }[];
}

export interface PreTokenizer {
  type: string;
  /** Of a sequence. */
  pretokenizers?: PreTokenizer[];
  add_prefix_space?: boolean;
  use_regex?: boolean;
}

export function withoutVocabulary(definition: Definition): Definition {
  const { vocab, merges } = definition.model;
  // The library refuses a unigram model with no token at all.
  const stub = { vocab: Array.isArray(vocab) ? vocab.slice(0, 1) : {}, merges: merges && [] };
  return { ...definition, model: { ...definition.model, ...stub } };
}

/** A model's tokens, as the text that they stand for. */
function readTokens(folder: string): string[] {
  const definition = readModelFile<Definition>(folder, "tokenizer.json");
  const { vocab } = definition.model;
  const tokens = Array.isArray(vocab) ? vocab.map(([token]) => token) : Object.keys(vocab);
  if (definition.decoder?.type !== "ByteLevel") return tokens;
  // These spell each byte as a Latin letter, whatever the script.
  const { decoder } = new Tokenizer(withoutVocabulary(definition), {});
  return tokens.map((token) => decoder.convert_tokens_to_string([token]));
}

export function readScripts(folder: string): ScriptSupport {
  return scriptsOf(readTokens(folder));
}
