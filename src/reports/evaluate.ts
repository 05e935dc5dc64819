import type { Citation, Passage } from "../core/passage.js";
import { holdsEvidence, mean, namesOf, percentiles, rankScores } from "./measures.js";
import { factsOf, type Question } from "./question-set.js";

export interface Miss {
  id?: string;
  question: string;
  ndcg: number;
  expected: string[];
  found: string[];
}

export interface Answered {
  status: "answered" | "not_found";
  answer: string;
  confidence: number;
  citations: Citation[];
  possible?: Citation[];
  passages: Passage[];
}

interface Size {
  characters: number;
  fits: boolean;
}

/** What is measured: a knowledge base, as one reader sees it. */
export interface Subject {
  search(query: string): Promise<{ passages: { document: string }[] }>;
  /** `characters` is the size of the result, and `fits` whether that is within what was asked. */
  ask(question: Question): Promise<Answered & Size>;
  documents(): Promise<readonly { document: string }[]>;
}

/**
 * - `right`: answered, with the fact in the answer and a relevant page cited.
 * - `wrong`: answered otherwise.
 * - `offered`: not answered, but a possible answer holds the fact.
 * - `doubted`: not answered, and no possible answer holds the fact.
 * - `refused`: not answered, with no possible answer.
 */
export type Outcome = "right" | "wrong" | "offered" | "doubted" | "refused";

export interface QuestionResult extends Size {
  id?: string;
  question: string;
  answerable: boolean;
  status: Answered["status"];
  outcome: Outcome;
  confidence: number;
  /** Null for an unanswerable question. */
  ndcg: number | null;
  /** Whether the passages and quotes of relevant pages hold every fact. Null if it names none. */
  complete: boolean | null;
  /** Of the answer, in characters. Null if there is none. */
  length: number | null;
  cited: string[];
}

/** A share is null where no question bears on it. */
export interface Evaluation {
  questions: number;
  answerable: number;
  ndcg_at_10: number | null;
  recall_at_10: number | null;
  mrr_at_10: number | null;
  /** Of the questions that name their facts: all are in the result, and it also fits. */
  complete: number | null;
  complete_and_fits: number | null;
  /** Of all questions. */
  fits: number | null;
  mean_characters: number;
  /** These five are shares of the answerable questions. */
  right: number | null;
  right_or_offered: number | null;
  evidence_cited: number | null;
  answered: number | null;
  flatly_refused: number | null;
  /** The share of the unanswerable questions that are not answered. */
  refused: number | null;
  median_answer_length: number | null;
  latency_ms: Record<"search" | "ask", { median: number; p95: number }>;
  worst: Miss[];
  rows: QuestionResult[];
  notes: string[];
}

/** Runs each question through search and ask, as a client would. */
export async function evaluate(subject: Subject, questions: Question[]): Promise<Evaluation> {
  const times = { search: [] as number[], ask: [] as number[] };
  const timed = async <Result>(list: number[], work: () => Promise<Result>): Promise<Result> => {
    const started = performance.now();
    return work().finally(() => list.push(performance.now() - started));
  };
  const runs = [];
  for (const question of questions) {
    const { passages } = await timed(times.search, () => subject.search(question.question));
    const answered = await timed(times.ask, () => subject.ask(question));
    const found = [...new Set(passages.map(({ document }) => document))];
    const scores = rankScores(found, question.relevant);
    const quotes = answered.citations.map(({ quote }) => quote);
    const isCited = holdsAll(quotes, question);
    runs.push({
      ...question,
      ...scores,
      found,
      isCited,
      row: resultOf(question, answered, scores.ndcg),
    });
  }

  const rows = runs.map(({ row }) => row);
  const answerable = runs.filter(({ row }) => row.answerable);
  const share = (...outcomes: Outcome[]): number | null =>
    mean(answerable.map(({ row }) => outcomes.includes(row.outcome)));
  const lengths = rows.flatMap(({ length }) => length ?? []);
  const misses = answerable.filter(({ ndcg }) => ndcg < 1).sort((a, b) => a.ndcg - b.ndcg);
  return {
    questions: rows.length,
    answerable: answerable.length,
    ndcg_at_10: mean(answerable.map(({ ndcg }) => ndcg)),
    recall_at_10: mean(answerable.map(({ recall }) => recall)),
    mrr_at_10: mean(answerable.map(({ reciprocalRank }) => reciprocalRank)),
    complete: mean(rows.flatMap(({ complete }) => complete ?? [])),
    complete_and_fits: mean(
      rows.flatMap(({ complete, fits }) => (complete === null ? [] : complete && fits)),
    ),
    fits: mean(rows.map(({ fits }) => fits)),
    mean_characters: Math.round(mean(rows.map(({ characters }) => characters)) ?? 0),
    right: share("right"),
    right_or_offered: share("right", "offered"),
    evidence_cited: mean(
      answerable.filter((one) => factsOf(one).length > 0).map(({ isCited }) => isCited),
    ),
    answered: share("right", "wrong"),
    flatly_refused: share("refused"),
    refused: mean(
      rows.filter((row) => !row.answerable).map(({ status }) => status === "not_found"),
    ),
    median_answer_length: lengths.length > 0 ? percentiles(lengths).median : null,
    latency_ms: { search: percentiles(times.search), ask: percentiles(times.ask) },
    worst: misses.slice(0, 10).map(({ id, question, ndcg, relevant, found }) => ({
      id,
      question,
      ndcg,
      expected: relevant,
      found: found.slice(0, 3),
    })),
    rows,
    notes: await unknownNote(subject, questions),
  };
}

function holdsAll(texts: string[], question: Question): boolean {
  return factsOf(question).every((alternatives) => holdsEvidence(texts, alternatives));
}

function isRelevantTo({ relevant }: Question): (one: { document: string }) => boolean {
  return ({ document }) => namesOf(document).some((name) => relevant.includes(name));
}

export function outcomeOf(
  asked: Question,
  answered: Omit<Answered, "passages" | "confidence">,
): Outcome {
  const { status, answer, citations, possible = [] } = answered;
  const isRelevant = isRelevantTo(asked);
  if (status === "answered") {
    return holdsAll([answer], asked) && citations.some(isRelevant) ? "right" : "wrong";
  }
  if (possible.length === 0) return "refused";
  const quotes = possible.map(({ quote }) => quote);
  const isOffered = factsOf(asked).length > 0 ? holdsAll(quotes, asked) : possible.some(isRelevant);
  return isOffered ? "offered" : "doubted";
}

function isComplete(asked: Question, { passages, citations, possible = [] }: Answered): boolean {
  const isRelevant = isRelevantTo(asked);
  const quotes = [...citations, ...possible].filter(isRelevant).map(({ quote }) => quote);
  return holdsAll([...passages.filter(isRelevant).map(({ text }) => text), ...quotes], asked);
}

function resultOf(asked: Question, answered: Answered & Size, ndcg: number): QuestionResult {
  const { id, question, relevant } = asked;
  const { status, confidence, answer, citations, characters, fits } = answered;
  const answerable = relevant.length > 0;
  return {
    ...{ id, question, answerable, status, confidence, characters, fits },
    outcome: outcomeOf(asked, answered),
    complete: answerable && factsOf(asked).length > 0 ? isComplete(asked, answered) : null,
    ndcg: answerable ? ndcg : null,
    length: status === "answered" ? answer.length : null,
    cited: [...new Set(citations.map(({ document }) => document))],
  };
}

async function unknownNote(subject: Subject, questions: Question[]): Promise<string[]> {
  const known = new Set((await subject.documents()).flatMap(({ document }) => namesOf(document)));
  const unknown = new Set(
    questions.flatMap(({ relevant }) => relevant).filter((name) => !known.has(name)),
  );
  if (unknown.size === 0) return [];
  return [`${unknown.size} relevant documents are not in the index, such as ${[...unknown][0]}.`];
}
