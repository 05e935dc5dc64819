import { Tokenizer } from "@huggingface/tokenizers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findModel } from "../../src/models/hub.js";
import { ENGLISH_PAIR, MULTILINGUAL_PAIR } from "../../src/models/known.js";
import { readModelFile } from "../../src/models/model-files.js";
import { WordTokenizer } from "../../src/models/tokenizer.js";
import { packedTokenizer } from "../../src/models/vocabulary/facts.js";
import { tempDir } from "../support/files.js";

const piece = fc.oneof(
  fc.lorem({ maxCount: 2 }),
  fc.string({ unit: "grapheme-ascii", maxLength: 12 }),
  fc.constantFrom(" ", "\n", "[SEP]", "##ing", "s3://Bucket/a_b.md", "café,", "数据备份。", "😀"),
  fc.integer({ min: 90, max: 110 }).map((length) => "a".repeat(length)),
);

const foreignPiece = fc.oneof(
  piece,
  fc.string({ unit: "grapheme", maxLength: 6 }),
  fc.constantFrom(
    "  ",
    "\t",
    " \n\n ",
    "/\n",
    "DON'T",
    "'ll",
    "12345",
    "e\u0301",
    "[MASK]",
    "</s>",
  ),
  fc.constantFrom("Größenänderung", "パソコンを２４時間", "휴가 신청", "отпуск", "إجازة", "วันลา"),
);

function expectSameTokens(cached: WordTokenizer, folder: string, pieces: fc.Arbitrary<string>) {
  const plain = new Tokenizer(
    readModelFile(folder, "tokenizer.json"),
    readModelFile(folder, "tokenizer_config.json"),
  );
  const property = fc.property(fc.array(pieces, { minLength: 1, maxLength: 8 }), (parts) => {
    const text = parts.join("");
    const { ids } = plain.encode(text);
    expect(cached.encode(1000, text).ids).toEqual(ids);
    expect(cached.count(text)).toBe(ids.length - 2);
  });
  fc.assert(property, { seed: 20261226, numRuns: 500 });
}

test("the cache by word gives the same tokens as the model's own tokenizer", () => {
  const { folder } = findModel(ENGLISH_PAIR.embedder)!;
  expectSameTokens(new WordTokenizer(folder), folder, piece);
});

test.each([MULTILINGUAL_PAIR.embedder, MULTILINGUAL_PAIR.reranker])(
  "so does the packed vocabulary of %s",
  async (name) => {
    const { folder } = findModel(name)!;
    const packed = await packedTokenizer(folder);
    expect(packed).toBeDefined();
    expectSameTokens(new WordTokenizer(folder, packed), folder, foreignPiece);
  },
);

test("so does a byte-pair tokenizer that normalises, and cuts by its built-in pattern", () => {
  const definition = {
    ...readModelFile<object>(findModel(MULTILINGUAL_PAIR.embedder)!.folder, "tokenizer.json"),
    normalizer: { type: "NFC" },
    pre_tokenizer: { type: "ByteLevel", add_prefix_space: false, use_regex: true },
  };
  const folder = tempDir({ "tokenizer.json": JSON.stringify(definition) });
  expectSameTokens(new WordTokenizer(folder), folder, foreignPiece);
});
