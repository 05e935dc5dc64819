import { readFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { SILENT } from "../../src/core/log.js";
import { Embedder } from "../../src/models/embedder.js";
import { InferencePool } from "../../src/models/inference.js";
import { MULTILINGUAL_PAIR } from "../../src/models/known.js";
import { profileOf } from "../../src/models/profile.js";
import { Reranker } from "../../src/models/reranker.js";

const fixture = (name: string) =>
  JSON.parse(readFileSync(`test/fixtures/multilingual/${name}.json`, "utf8"));
/** In English, Chinese, German and Japanese. Each passage is longer than the local window. */
const samples: { question: string; passage: string }[] = fixture("texts");
/** Made by scripts/reference-outputs.py, from padded batches. */
const pytorch: { tokens: number[]; vectors: string[]; logits: number[][] } = fixture("pytorch");
const questions = samples.map(({ question }) => question);
const passages = samples.map(({ passage }) => passage);

const pool = new InferencePool("questions");
afterAll(() => pool.close());

test("a converted ModernBERT gives PyTorch's vectors, alone and among other texts", async () => {
  const profile = await profileOf({ model: MULTILINGUAL_PAIR.embedder }, undefined, SILENT);
  expect(profile).toMatchObject({ pooling: "cls", dimensions: 384, scripts: "any" });
  const embedder = await Embedder.open(profile, { pool, purpose: "indexing", log: SILENT });
  const texts = [...questions, ...passages];
  expect(texts.map((text) => embedder.count(text) + 2)).toEqual(pytorch.tokens);

  const together = await embedder.passages(texts);
  for (const [n, text] of texts.entries()) {
    const expected = pytorch.vectors[n]!.split(" ").map(Number);
    const cosine = together[n]!.reduce((sum, value, at) => sum + value * expected[at]!, 0);
    expect(cosine).toBeGreaterThan(0.995);
    expect(await embedder.queries([text])).toEqual([together[n]]);
  }
});

test("a converted XLM-RoBERTa gives PyTorch's logits", async () => {
  const reranker = await Reranker.open(MULTILINGUAL_PAIR.reranker, pool, SILENT);
  const rows = await Promise.all(questions.map((question) => reranker.judge(question, passages)));
  const logits = rows.flat();
  const errors = pytorch.logits.flat().map((expected, n) => Math.abs(logits[n]! - expected));
  // PyTorch's are from 32-bit weights, and range from -10 to 8.
  expect(Math.max(...errors)).toBeLessThan(0.75);
  expect(errors.reduce((sum, error) => sum + error) / errors.length).toBeLessThan(0.3);
  expect(questions.filter((question) => reranker.reads(question))).toEqual(questions);
});
