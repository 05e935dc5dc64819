import { z } from "zod";
import type { Reader } from "../core/access.js";
import { messageOf, UsageError } from "../core/errors.js";
import { parseRequest } from "../core/requests.js";
import type { Searcher } from "../service/searcher.js";
import { plainText } from "../text/plain-text.js";

const questionRow = z.object({
  id: z.union([z.string(), z.number().transform(String)]).optional(),
  question: z.string().trim().min(1),
  /** Document names, or their ids without the source. Empty for an unanswerable question. */
  relevant: z.array(z.string()),
  evidence: z.array(z.string()).default([]),
});

export type Question = z.output<typeof questionRow>;

export interface Miss {
  id?: string;
  question: string;
  ndcg: number;
  expected: string[];
  found: string[];
}

/** A share is null where no question bears on it. */
export interface Evaluation {
  questions: number;
  answerable: number;
  ndcg_at_10: number | null;
  recall_at_10: number | null;
  mrr_at_10: number | null;
  evidence_cited: number | null;
  answered: number | null;
  refused: number | null;
  latency_ms: Record<"search" | "ask", { median: number; p95: number }>;
  worst: Miss[];
  notes: string[];
}

const DEPTH = 10;

export function parseQuestions(file: string, text: string): Question[] {
  const questions = text.split("\n").flatMap((line, index) => {
    try {
      return line.trim() ? [parseRequest(questionRow, JSON.parse(line))] : [];
    } catch (error) {
      throw new UsageError(
        `${file}, line ${index + 1}: ${messageOf(error)} ` +
          'Write one {"question": "…", "relevant": ["path.md"]} a line.',
      );
    }
  });
  if (questions.length === 0) throw new UsageError(`${file} has no questions.`);
  return questions;
}

/** Runs each question through search and ask, as a client would. */
export async function evaluate(
  searcher: Searcher,
  reader: Reader,
  questions: Question[],
): Promise<Evaluation> {
  await searcher.warm();
  const times = { search: [] as number[], ask: [] as number[] };
  const timed = async <Result>(list: number[], work: Promise<Result>): Promise<Result> => {
    const started = performance.now();
    return work.finally(() => list.push(performance.now() - started));
  };
  const rows = [];
  for (const row of questions) {
    const { question, relevant, evidence } = row;
    const { passages } = await timed(
      times.search,
      searcher.search(reader, { query: question, limit: 20 }),
    );
    const { status, citations } = await timed(times.ask, searcher.ask(reader, { question }));
    const found = [...new Set(passages.map(({ document }) => document))];
    const isCited = holdsEvidence(
      citations.map(({ quote }) => quote),
      evidence,
    );
    rows.push({
      ...row,
      ...rankScores(found, relevant),
      found,
      isCited,
      isAnswered: status === "answered",
    });
  }

  const answerable = rows.filter(({ relevant }) => relevant.length > 0);
  const unanswerable = rows.filter(({ relevant }) => relevant.length === 0);
  const misses = answerable.filter(({ ndcg }) => ndcg < 1).sort((a, b) => a.ndcg - b.ndcg);
  return {
    questions: rows.length,
    answerable: answerable.length,
    ndcg_at_10: mean(answerable.map(({ ndcg }) => ndcg)),
    recall_at_10: mean(answerable.map(({ recall }) => recall)),
    mrr_at_10: mean(answerable.map(({ reciprocalRank }) => reciprocalRank)),
    evidence_cited: mean(
      answerable.filter(({ evidence }) => evidence.length > 0).map(({ isCited }) => isCited),
    ),
    answered: mean(answerable.map(({ isAnswered }) => isAnswered)),
    refused: mean(unanswerable.map(({ isAnswered }) => !isAnswered)),
    latency_ms: { search: percentiles(times.search), ask: percentiles(times.ask) },
    worst: misses.slice(0, 10).map(({ id, question, ndcg, relevant, found }) => ({
      id,
      question,
      ndcg,
      expected: relevant,
      found: found.slice(0, 3),
    })),
    notes: await unknownNote(searcher, reader, questions),
  };
}

function aliases(document: string): string[] {
  return [document, document.slice(document.indexOf(":") + 1)];
}

/** By document, with binary relevance, at a depth of ten. */
export function rankScores(
  found: string[],
  relevant: string[],
): { ndcg: number; recall: number; reciprocalRank: number } {
  const wanted = new Set(relevant);
  const total = wanted.size;
  const ranks = found
    .slice(0, DEPTH)
    .flatMap((document, index) =>
      aliases(document).some((name) => wanted.delete(name)) ? index + 1 : [],
    );
  const gain = (some: number[]): number =>
    some.reduce((sum, rank) => sum + 1 / Math.log2(rank + 1), 0);
  const ideal = Array.from({ length: Math.min(DEPTH, total) }, (_, index) => index + 1);
  return {
    ndcg: gain(ranks) / (gain(ideal) || 1),
    recall: ranks.length / (total || 1),
    reciprocalRank: 1 / (ranks[0] ?? Infinity),
  };
}

/** A quote holds a span whole, or, where the span is a long passage, is a sentence or more of it. */
export function holdsEvidence(quotes: string[], evidence: string[]): boolean {
  const folded = (text: string): string => plainText(text).replace(/\s+/g, " ");
  const spans = evidence.map(folded).filter(Boolean);
  return quotes
    .map(folded)
    .some((quote) =>
      spans.some(
        (span) =>
          quote.includes(span) || (span.length > 600 && quote.length >= 40 && span.includes(quote)),
      ),
    );
}

export function mean(values: (number | boolean)[]): number | null {
  if (values.length === 0) return null;
  return values.map(Number).reduce((sum, value) => sum + value) / values.length;
}

export function percentiles(values: number[]): { median: number; p95: number } {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (share: number): number =>
    Math.round(sorted[Math.ceil(share * sorted.length) - 1] ?? 0);
  return { median: at(0.5), p95: at(0.95) };
}

async function unknownNote(
  searcher: Searcher,
  reader: Reader,
  questions: Question[],
): Promise<string[]> {
  const known = new Set(
    (await searcher.catalogue(reader)).flatMap(({ document }) => aliases(document)),
  );
  const unknown = new Set(
    questions.flatMap(({ relevant }) => relevant).filter((name) => !known.has(name)),
  );
  if (unknown.size === 0) return [];
  return [`${unknown.size} relevant documents are not in the index, such as ${[...unknown][0]}.`];
}
