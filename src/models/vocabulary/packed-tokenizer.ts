// The library's tables for a large vocabulary take a second to build and over 100 MB to hold. So
// they are built once and packed, and its algorithms then run on the packed ones. That relies on
// its fields, which is why its version is pinned.

import { Tokenizer } from "@huggingface/tokenizers";
import { readModelFile } from "../model-files.js";
import { type PackedEntries, PackedMap, packEntries } from "./packed-map.js";
import { type Definition, withoutVocabulary } from "./tokens.js";

export interface PackedTokenizer {
  /** Without its vocabulary. */
  definition: Definition;
  ids: PackedEntries;
  /** The order of a byte-pair model's merges. */
  ranks?: PackedEntries;
  /** In UTF-16 units. */
  longestToken: number;
  /** What else the library derives from the vocabulary. */
  fields: Pick<Tables, "unk_token" | "unk_token_id" | "unk_score" | "scores">;
}

/** The last two are a unigram model's. */
interface Tables {
  tokens_to_ids: Map<string, number>;
  bpe_ranks?: Map<string, number>;
  unk_token?: string;
  unk_token_id?: number;
  unk_score?: number;
  scores?: number[];
}

export function libraryTokenizer(folder: string, definition: Definition): Tokenizer {
  return new Tokenizer(definition, readModelFile(folder, "tokenizer_config.json"));
}

export function pack(folder: string): PackedTokenizer {
  const definition = readModelFile<Definition>(folder, "tokenizer.json");
  const tables: Tables = libraryTokenizer(folder, definition).model;
  const { tokens_to_ids, bpe_ranks, unk_token, unk_token_id, unk_score, scores } = tables;
  return {
    definition: withoutVocabulary(definition),
    ids: packEntries(tokens_to_ids),
    ranks: bpe_ranks && packEntries(bpe_ranks),
    longestToken: [...tokens_to_ids.keys()].reduce((most, { length }) => Math.max(most, length), 0),
    fields: { unk_token, unk_token_id, unk_score, scores },
  };
}

export function unpack(folder: string, packed: PackedTokenizer): Tokenizer {
  const { definition, ranks, longestToken, fields } = packed;
  const ids = new PackedMap(packed.ids);

  /** A unigram model's tokens that begin at `start`. Added tokens have no score, and do not count. */
  function* tokensAt(characters: string[], start: number): Generator<string> {
    let prefix = "";
    for (const character of characters.slice(start, start + longestToken)) {
      prefix += character;
      const id = ids.get(prefix);
      if (id !== undefined && fields.scores?.[id] !== undefined) yield prefix;
    }
  }

  const tokenizer = libraryTokenizer(folder, definition);
  Object.assign(tokenizer.model, fields, {
    tokens_to_ids: ids,
    bpe_ranks: ranks && new PackedMap(ranks),
    trie: { common_prefix_search: tokensAt },
  });
  return tokenizer;
}
