import type { Config } from "../config/config.js";
import { messageOf } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import type { Citation } from "../core/passage.js";
import type { Note } from "../core/results.js";
import { AnswerWriter, NO_ANSWER, type WriterSettings } from "../models/answer-writer.js";
import { type Candidate, choose } from "../retrieval/candidates.js";
import type { Ranking } from "../retrieval/rank.js";
import type { Scope, StoredPassage } from "../store/scope.js";
import { Citations } from "./citations.js";
import { type Confidence, confidenceOf } from "./confidence.js";
import { FITTED, FITTED_RERANKER } from "./confidence-weights.js";
import { chooseExcerpts, possibleExcerpts } from "./excerpts.js";
import { completed, quotedAnswer } from "./quoted.js";
import { isHowTo, type QuoteOptions, quotesOf } from "./quotes.js";
import { checkAnswer } from "./written.js";

export interface AnswerOptions extends QuoteOptions {
  config: Pick<Config, "answer" | "confidence" | "rerank">;
  scope: Scope | undefined;
  /** How many passages to return, besides those that are quoted. */
  limit: number;
  log: Logger;
}

export interface Answer {
  status: "answered" | "not_found";
  text: string;
  citations: Citation[];
  /** With `not_found`: quotes that may answer. */
  possible?: Citation[];
  /** Absent if nothing was found at all. */
  confidence?: Confidence & { bar: number };
  passages: Candidate[];
  /** This many of the passages hold all that is quoted. */
  needed: number;
  notes: Note[];
}

interface Text {
  text: string;
  citations: Citations;
}

const REFUSAL = "The knowledge base has no answer to this question.";
const DOUBT = "No sure answer was found. One of the possible answers may still be right.";
const JUDGE =
  "Read the quotes under possible. If one plainly answers the question, use it and cite it. " +
  "If none does, say that the knowledge base does not tell.";
const NEAREST = "The passages are only the nearest ones. Use one only if it plainly answers.";
const OTHER_RERANKER =
  `Confidence was fitted for the reranker ${FITTED_RERANKER}, so it leaves this one's scores ` +
  "out. Check it with kb eval, and set confidence.minimum.";

export async function answer(ranking: Ranking, options: AnswerOptions): Promise<Answer> {
  const { config, scope, limit, log } = options;
  const { query, candidates } = ranking;
  const chosen = choose(candidates, limit);
  const quotes = await quotesOf(ranking, options);
  const notes = [...ranking.notes];
  const refusal: Answer = {
    ...{ status: "not_found", text: REFUSAL, citations: [], possible: [] },
    ...{ passages: chosen, needed: 1, notes },
  };
  const refuse = (more: Partial<Answer>, advice: string[]): Answer => {
    const advised = advice.map((text): Note => ({ kind: "assistant", text }));
    return { ...refusal, ...more, notes: [...notes, ...advised] };
  };
  if (!scope || quotes.length === 0) return refuse({}, chosen.length > 0 ? [NEAREST] : []);

  const excerpts = chooseExcerpts(quotes);
  const reranker = config.rerank ? config.rerank.model : undefined;
  const measured = await confidenceOf(scope, ranking, excerpts, reranker);
  const fitted = FITTED[measured.basis];
  const { minimum: bar = fitted.bar } = config.confidence;
  const confidence = { ...measured, bar };
  if (ranking.reranker && reranker !== FITTED_RERANKER && config.confidence.minimum === undefined) {
    notes.push({ kind: "operator", text: OTHER_RERANKER });
  }
  if (confidence.value < Math.min(fitted.floor, bar)) return refuse({ confidence }, [NEAREST]);

  const quoted = quotedAnswer(await completed(scope, excerpts, isHowTo(query.typed)));
  const evidence = withCited(chosen, candidates, quoted.citations).passages;
  // An answer that a person has verified is given in its own words.
  const writer = confidence.rule === "pinned answer" ? undefined : config.answer;
  const written = writer && (await write(writer, query.asked, evidence, notes, log));
  const given = written ?? (confidence.value >= bar ? quoted : NO_ANSWER);
  if (given !== NO_ANSWER) {
    const cited = withCited(written ? evidence : chosen, candidates, given.citations);
    const citations = given.citations.list;
    return { status: "answered", text: given.text, citations, confidence, ...cited, notes };
  }

  const possible = new Citations();
  for (const excerpt of possibleExcerpts(quotes)) possible.add(excerpt.source, excerpt);
  const offered = withCited(chosen, candidates, possible);
  return refuse({ text: DOUBT, possible: possible.list, confidence, ...offered }, [JUDGE, NEAREST]);
}

/** Every quoted passage is returned. One that only carries on a list ranks with the list's start. */
function withCited(
  chosen: Candidate[],
  all: Candidate[],
  { sources }: Citations,
): Pick<Answer, "passages" | "needed"> {
  const cited = [...new Map([...sources].map((source) => [source.id, source])).values()];
  const asCandidate = (stored: StoredPassage): Candidate => {
    const sibling = all.find(({ passage }) => passage.document === stored.passage.document);
    const own = all.find(({ id }) => id === stored.id);
    return own ?? { ...stored, signals: {}, score: sibling?.score ?? 0 };
  };
  const added = cited.filter(({ id }) => !chosen.some((one) => one.id === id)).map(asCandidate);
  const passages = [...chosen, ...added].sort((a, b) => b.score - a.score);
  const last = passages.findLastIndex(({ id }) => cited.some((one) => one.id === id));
  return { passages, needed: last + 1 };
}

/** Undefined, with a note, if there is nothing fit to show. */
async function write(
  settings: WriterSettings,
  question: string,
  passages: Candidate[],
  notes: Note[],
  log: Logger,
): Promise<Text | typeof NO_ANSWER | undefined> {
  const note = (text: string): undefined => void notes.push({ kind: "reader", text });
  const texts = passages.map(({ passage: { title, headings, context, text, outdated } }) => {
    const place = [...new Set([title, ...headings])].join(" > ") + (outdated ? " (outdated)" : "");
    return [place, context, text].filter(Boolean).join("\n");
  });
  let draft: string;
  try {
    draft = await new AnswerWriter(settings).write(question, texts);
  } catch (error) {
    log.warn({}, `The answer endpoint failed: ${messageOf(error)}`);
    return note("The answer endpoint failed, so the passages are quoted instead.");
  }
  if (draft.startsWith(NO_ANSWER)) return NO_ANSWER;
  const checked = checkAnswer(draft, passages);
  if (checked.text === "") {
    return note("The written answer had no valid citation, so the passages are quoted instead.");
  }
  if (checked.removed > 0) {
    note(`Sentences without a valid citation were removed from the answer: ${checked.removed}.`);
  }
  return checked;
}
