import { readFile } from "node:fs/promises";
import { messageOf, UsageError } from "../core/errors.js";
import { type Evaluation, evaluate, parseQuestions } from "../reports/evaluate.js";
import { withSearcher } from "./open.js";
import type { ReadingOptions } from "./options.js";
import { show } from "./terminal.js";

export async function run(options: ReadingOptions, file: string): Promise<void> {
  const bytes = await readFile(file).catch((error) => {
    throw new UsageError(`Cannot read the questions: ${messageOf(error)}`);
  });
  const questions = parseQuestions(file, new TextDecoder().decode(bytes));
  // Test questions are not gaps in the wiki.
  const evaluation = await withSearcher({ ...options, readOnly: true }, (searcher, reader) =>
    evaluate(searcher, reader, questions),
  );
  show(options, evaluation, render);
}

function render(evaluation: Evaluation): string {
  const { questions, answerable, latency_ms: latency, worst, notes } = evaluation;
  const score = (value: number | null): string => value?.toFixed(3) ?? "-";
  const share = (value: number | null): string =>
    value === null ? "-" : `${(value * 100).toFixed(1)}%`;
  const misses = worst.flatMap(({ id, question, ndcg, expected, found }) => [
    `  ${score(ndcg)} ${id ? `${id}: ` : ""}${question}`,
    `        expected ${expected.join(", ")}`,
    `        found ${found.join(", ") || "nothing"}`,
  ]);
  return [
    `Questions              ${questions}, of which ${answerable} answerable`,
    `nDCG@10                ${score(evaluation.ndcg_at_10)}`,
    `Recall@10              ${score(evaluation.recall_at_10)}`,
    `MRR@10                 ${score(evaluation.mrr_at_10)}`,
    `Evidence cited         ${share(evaluation.evidence_cited)}`,
    `Answerable, answered   ${share(evaluation.answered)}`,
    `Unanswerable, refused  ${share(evaluation.refused)}`,
    `Search                 median ${latency.search.median} ms, p95 ${latency.search.p95} ms`,
    `Ask                    median ${latency.ask.median} ms, p95 ${latency.ask.p95} ms`,
    ...(misses.length > 0 ? ["", "Worst misses:", ...misses] : []),
    ...notes.map((note) => `Note: ${note}`),
  ].join("\n");
}
