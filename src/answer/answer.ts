import { messageOf } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import { AnswerWriter, NO_ANSWER, type WriterSettings } from "../models/answer-writer.js";
import type { Findings } from "../retrieval/find.js";
import type { Candidate } from "../retrieval/fuse.js";
import { choose, toPassage } from "../retrieval/rerank.js";
import { type AskResult, capped } from "../service/search/results.js";
import type { Scope, StoredPassage } from "../store/scope.js";
import type { Citations } from "./citations.js";
import { isAnswered } from "./confidence.js";
import { extractAnswer } from "./extract.js";
import { rankQuotes } from "./quotes.js";
import { checkAnswer } from "./written.js";

export interface AnswerOptions {
  scope: Scope | undefined;
  limit: number;
  writer: WriterSettings | undefined;
  log: Logger;
}

interface Answer {
  text: string;
  citations: Citations;
}

const REFUSAL = "The knowledge base has no answer to this question.";
const NEAREST = "The passages are only the nearest ones. Use one only if it plainly answers.";

export async function answer(findings: Findings, options: AnswerOptions): Promise<AskResult> {
  const { scope, limit, writer } = options;
  const chosen = choose(findings.candidates, limit);
  const notes = [...findings.notes];
  const refusal = (): AskResult =>
    capped({
      status: "not_found",
      answer: REFUSAL,
      citations: [],
      passages: chosen.map(toPassage),
      notes: chosen.length > 0 ? [...notes, NEAREST] : notes,
    });

  const quotes = await rankQuotes(findings);
  if (!scope || !isAnswered(findings, quotes, await scope.countPassages())) return refusal();
  let given: Answer = await extractAnswer(scope, quotes);
  let passages = withCited(chosen, findings.candidates, given.citations.sources);
  if (writer) {
    const written = await write(writer, findings.query, passages, notes, options.log);
    if (written === NO_ANSWER) return refusal();
    given = written ?? given;
    passages = withCited(passages, passages, given.citations.sources);
  }

  const { text, citations } = given;
  const result = {
    answer: text,
    citations: citations.list,
    passages: passages.map(toPassage),
    notes,
  };
  const lastCited = passages.findLastIndex(({ id }) =>
    [...citations.sources].some((one) => one.id === id),
  );
  return capped({ status: "answered", ...result }, lastCited + 1);
}

/** Every quoted passage is returned. One that only carries on a list ranks with the list's start. */
function withCited(chosen: Candidate[], all: Candidate[], cited: Set<StoredPassage>): Candidate[] {
  const missing = [...cited].filter(({ id }) => !chosen.some((one) => one.id === id));
  const added = missing.map((stored): Candidate => {
    const sibling = all.find(({ passage }) => passage.document === stored.passage.document);
    return { ...stored, exact: 0, total: sibling?.total ?? 0 };
  });
  return [...chosen, ...added].sort((a, b) => b.total - a.total);
}

/** Undefined, with a note, if there is nothing fit to show. */
async function write(
  settings: WriterSettings,
  question: string,
  passages: Candidate[],
  notes: string[],
  log: Logger,
): Promise<Answer | typeof NO_ANSWER | undefined> {
  const texts = passages.map(({ passage: { title, headings, context, text } }) =>
    [[...new Set([title, ...headings])].join(" > "), context, text].filter(Boolean).join("\n"),
  );
  let draft: string;
  try {
    draft = await new AnswerWriter(settings).write(question, texts);
  } catch (error) {
    log.warn({}, `The answer endpoint failed: ${messageOf(error)}`);
    notes.push("The answer endpoint failed, so this answer is quoted from the passages instead.");
    return undefined;
  }
  if (draft.startsWith(NO_ANSWER)) return NO_ANSWER;
  const checked = checkAnswer(draft, passages);
  if (checked.text === "") {
    notes.push(
      "The written answer had no valid citation, so this one is quoted from the passages.",
    );
    return undefined;
  }
  if (checked.removed > 0) {
    notes.push(
      `Sentences without a valid citation were removed from the answer: ${checked.removed}.`,
    );
  }
  return checked;
}
