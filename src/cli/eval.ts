import { readFile } from "node:fs/promises";
import { messageOf, UsageError } from "../core/errors.js";
import type { Evaluation, Outcome } from "../reports/evaluate.js";
import { parseQuestions } from "../reports/question-set.js";
import { type EvaluationOptions, evaluateAs } from "../service/evaluation.js";
import { asLines } from "../service/render.js";
import { decodeText } from "../text/decode.js";
import { withSearcher } from "./open.js";
import type { ReadingOptions } from "./options.js";
import { show } from "./terminal.js";

/** For a question that the pages do not answer. */
const NEAR_MISS: Partial<Record<Outcome, string>> = {
  wrong: "wrongly answered",
  doubted: "rightly doubted",
  refused: "rightly refused",
};

export async function run(
  options: ReadingOptions & EvaluationOptions,
  file: string,
): Promise<void> {
  const bytes = await readFile(file).catch((error) => {
    throw new UsageError(`Cannot read the questions: ${messageOf(error)}`);
  });
  const questions = parseQuestions(file, decodeText(bytes));
  // Test questions are not gaps in the wiki.
  const evaluation = await withSearcher({ ...options, readOnly: true }, (searcher, reader) =>
    evaluateAs(searcher, reader, questions, options),
  );
  show(options, evaluation, render);
}

function render(evaluation: Evaluation): string {
  const { questions, answerable, latency_ms: latency, worst, rows, notes } = evaluation;
  const score = (value: number | null): string => value?.toFixed(3) ?? "-";
  const share = (value: number | null): string =>
    value === null ? "-" : `${(value * 100).toFixed(1)}%`;
  const misses = worst.flatMap(({ id, question, ndcg, expected, found }) => [
    `  ${score(ndcg)} ${id ? `${id}: ` : ""}${question}`,
    `        expected ${expected.join(", ")}`,
    `        found ${found.join(", ") || "nothing"}`,
  ]);
  const table = rows.map(({ id, question, answerable, outcome, complete, confidence, ndcg }) => {
    const verdict = answerable ? outcome : (NEAR_MISS[outcome] ?? outcome);
    const facts = complete === null ? "-" : complete ? "yes" : "no";
    const figures = `${facts.padEnd(10)}${confidence.toFixed(2).padEnd(12)}${score(ndcg).padEnd(7)}`;
    return `${verdict.padEnd(19)}${figures}${id ? `${id}: ` : ""}${question}`;
  });
  const measures = [
    ["Questions", `${questions}, of which ${answerable} answerable`],
    ["Complete", share(evaluation.complete)],
    ["Complete, and fits", share(evaluation.complete_and_fits)],
    ["Results that fit", share(evaluation.fits)],
    ["Mean result", `${evaluation.mean_characters} characters`],
    ["Right", share(evaluation.right)],
    ["Right or offered", share(evaluation.right_or_offered)],
    ["Evidence cited", share(evaluation.evidence_cited)],
    ["Answerable, answered", share(evaluation.answered)],
    ["Answerable, flatly denied", share(evaluation.flatly_refused)],
    ["Unanswerable, not answered", share(evaluation.refused)],
    ["Median answer", `${evaluation.median_answer_length ?? "-"} characters`],
    ["nDCG@10", score(evaluation.ndcg_at_10)],
    ["Recall@10", score(evaluation.recall_at_10)],
    ["MRR@10", score(evaluation.mrr_at_10)],
    ["Search", `median ${latency.search.median} ms, p95 ${latency.search.p95} ms`],
    ["Ask", `median ${latency.ask.median} ms, p95 ${latency.ask.p95} ms`],
  ];
  return asLines([
    "Outcome            Complete  Confidence  nDCG   Question",
    ...table,
    ...(misses.length > 0 ? ["", "Worst misses:", ...misses] : []),
    "",
    ...measures.map(([name = "", value]) => `${name.padEnd(28)}${value}`),
    ...notes.map((note) => `Note: ${note}`),
  ]);
}
