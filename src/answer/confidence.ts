import { differInScript } from "../core/scripts.js";
import type { Findings } from "../retrieval/find.js";
import { lacksCodes } from "../retrieval/literals.js";
import { queryTerms } from "../text/terms.js";
import { isOpenQuestion, namesIn } from "./asking.js";
import { coverage, type Quote } from "./quotes.js";

/**
 * The evidence that an answer needs, by the best model that could read the question: in a small
 * index, and in a large one, where something always matches by chance. docs/search.md has more.
 */
const BARS = {
  reranker: [-8, 0.8],
  embedder: [0.5, 0.8],
  keywords: [0.85, 1.2],
} as const;
const SMALL_INDEX = 100;
const LARGE_INDEX = 8000;

/** Whether the quotes answer the question, in an index of which the reader sees that many passages. */
export function isAnswered(findings: Findings, quotes: Quote[], passages: number): boolean {
  const { query, candidates } = findings;
  const [best] = candidates;
  if (!best || quotes.length === 0) return false;
  // Every model takes ERR_42 for ERR_43.
  const texts = candidates.map(({ indexed }) => indexed);
  if (lacksCodes(query, texts)) return false;
  if (best.exact === 1 && !/\s/.test(query)) return true;

  const size = between0And1(Math.log(passages / SMALL_INDEX) / Math.log(LARGE_INDEX / SMALL_INDEX));
  const bar = ([small, large]: readonly [number, number]): number => small + size * (large - small);
  const coverageOf = coverage(query, candidates);
  const leading = candidates.slice(0, 5).map(({ terms }) => terms.split(" "));
  const covered = Math.max(...leading.map(coverageOf));
  const length = queryTerms(query).length + 1;
  const similarities = candidates
    .flatMap(({ similarity }) => similarity ?? [])
    .sort((a, b) => b - a);
  const similarity = best.similarity === undefined ? undefined : similarities[0];

  const passageLogits = candidates.flatMap(({ logit }) => logit ?? []);
  const quoteLogits = quotes.flatMap(({ logit }) => logit ?? []);
  if (passageLogits.length > 0 && quoteLogits.length > 0) {
    const logit = (Math.max(...passageLogits) + Math.max(...quoteLogits)) / 2;
    const meaning =
      similarity === undefined ? 0 : 18 * (similarity - 0.55) - 4 * size * isolation(similarities);
    // A long question is seldom met in full, even by its answer.
    const allowance = 8 * between0And1(Math.log(length) - 2);
    const form = (isOpenQuestion(query) ? 4 * size : 0) + nameEvidence(query, leading, size);
    return logit + meaning + 5 * (covered - 0.6) + allowance + form > bar(BARS.reranker);
  }

  const words = covered * Math.sqrt(length);
  if (similarity === undefined) return words > bar(BARS.keywords);
  return similarity + 0.2 * (differInScript(query, best.indexed) ? 1 : words) > bar(BARS.embedder);
}

/** The models hardly tell one product from another. A small index's bar is low enough as it is. */
function nameEvidence(query: string, leading: string[][], size: number): number {
  const names = namesIn(query);
  if (names.length === 0) return 0;
  if (names.every((name) => leading[0]?.includes(name))) return 3 * size;
  return names.every((name) => leading.some((terms) => terms.includes(name))) ? 0 : -3;
}

/** 1 where little else is on the subject. A lone page is then more often near it than an answer. */
function isolation(bestFirst: number[]): number {
  const nearest = bestFirst.slice(0, 10);
  const mean = nearest.reduce((sum, value) => sum + value) / nearest.length;
  return between0And1((0.5 - mean) / 0.1);
}

function between0And1(value: number): number {
  return Math.min(1, Math.max(0, value));
}
