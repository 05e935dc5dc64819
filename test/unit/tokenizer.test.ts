import { Tokenizer } from "@huggingface/tokenizers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { DEFAULT_EMBEDDER } from "../../src/config/model-schema.js";
import { findModel } from "../../src/models/hub.js";
import { readModelFile } from "../../src/models/model-files.js";
import { WordTokenizer } from "../../src/models/tokenizer.js";

const piece = fc.oneof(
  fc.lorem({ maxCount: 2 }),
  fc.string({ unit: "grapheme-ascii", maxLength: 12 }),
  fc.constantFrom(" ", "\n", "[SEP]", "##ing", "s3://Bucket/a_b.md", "café,", "数据备份。", "😀"),
  fc.integer({ min: 90, max: 110 }).map((length) => "a".repeat(length)),
);

test("the cache by word gives the same tokens as the model's own tokenizer", () => {
  const { folder } = findModel(DEFAULT_EMBEDDER)!;
  const cached = new WordTokenizer(folder);
  const plain = new Tokenizer(
    readModelFile(folder, "tokenizer.json"),
    readModelFile(folder, "tokenizer_config.json"),
  );
  const property = fc.property(fc.array(piece, { minLength: 1, maxLength: 8 }), (pieces) => {
    const text = pieces.join("");
    expect(cached.encode(1000, text).ids).toEqual(plain.encode(text).ids);
  });
  fc.assert(property, { seed: 20261226, numRuns: 500 });
});
