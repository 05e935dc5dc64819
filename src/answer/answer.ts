import type { Config } from "../config/config.js";
import type { Logger } from "../core/log.js";
import type { Citation, Passage } from "../core/passage.js";
import { type Budget, type Note, sizeOf } from "../core/results.js";
import { NO_ANSWER } from "../models/answer-writer.js";
import { knownOf } from "../models/known.js";
import { LEAST_SCORE } from "../retrieval/candidates.js";
import type { Ranking } from "../retrieval/rank.js";
import type { Scope } from "../store/scope.js";
import { citationsOf } from "./citations.js";
import type { Confidence } from "./confidence.js";
import { Evidence, hitsOf } from "./evidence.js";
import { comesNear, findingOf } from "./finding.js";
import { type Place, readAround } from "./parts.js";
import { quotedAnswer } from "./quoted.js";
import type { QuoteOptions } from "./quotes.js";
import { writeAnswer } from "./written.js";

export interface AnswerOptions extends QuoteOptions {
  config: Pick<Config, "answer" | "confidence">;
  scope: Scope | undefined;
  budget: Budget<Answer>;
  log: Logger;
}

/** What is said of a question, apart from the evidence. */
interface Verdict {
  status: "answered" | "not_found";
  text: string;
  /** Absent if the answer is merely the best match. */
  origin?: "pinned" | "written";
  /** What is cited, or with `not_found` what may answer. */
  quoted: Place[];
}

export interface Answer extends Verdict {
  quotes: Citation[];
  /** Absent if nothing was found at all. */
  confidence?: Confidence;
  /** The evidence, as places and as it is returned. */
  runs: Place[];
  passages: Passage[];
  notes: Note[];
}

/** How far a question is ranked for its answer. */
export const ANSWER_DEPTH = { wanted: 8, reranked: 6 };

const REFUSAL: Verdict = {
  status: "not_found",
  text: "Nothing that was found seems to answer this question.",
  quoted: [],
};
/** The most of a result that a refusal takes. */
const REFUSAL_SHARE = 1 / 4;
const DOUBT = "Nothing that was found clearly answers this question.";
const JUDGE: Note = { kind: "assistant", text: "Use the passages only where they plainly answer." };
const TOO_LONG: Note = {
  kind: "reader",
  text: "The written answer was too long for the result, so the passages are quoted instead.",
};

/** The first ranking is the question's. The others add evidence, and never make an answer sure. */
export async function answer(
  rankings: [Ranking, ...Ranking[]],
  options: AnswerOptions,
): Promise<Answer> {
  const { config, scope, budget, log } = options;
  const [ranking, ...others] = rankings;
  if (!scope) return { ...REFUSAL, quotes: [], runs: [], passages: [], notes: [] };
  const pieces = await readAround(scope, rankings.flatMap(hitsOf), budget.characters);
  const finding = { ...options, scope, characters: budget.characters };
  const own = await findingOf(ranking, pieces, finding);
  let near = own;
  for (const other of others) {
    if (!comesNear(near)) near = await findingOf(other, pieces, finding);
  }

  const confidence = own?.confidence;
  const notes = own && config.confidence.minimum === undefined ? unfittedNotes(ranking) : [];
  const evidence = new Evidence(rankings, pieces);
  const build = (verdict: Verdict, runs: Place[]): Answer => ({
    ...{ ...verdict, confidence, runs },
    quotes: citationsOf(verdict.quoted),
    passages: evidence.toPassages(runs),
    notes: verdict.status === "not_found" && runs.length > 0 ? [...notes, JUDGE] : notes,
  });
  const withEvidence = (verdict: Verdict, fits = budget.fits): Answer | undefined => {
    const runs = evidence.gather(verdict.quoted, (some) => fits(build(verdict, some)));
    return runs && build(verdict, runs);
  };
  /** With as many of the quotes as there is room for. In the least room, one stands alone. */
  const quoting = (quoted: Place[], toVerdict: (some: Place[]) => Verdict): Answer =>
    withEvidence(toVerdict(quoted)) ??
    (quoted.length > 1 ? quoting(quoted.slice(0, -1), toVerdict) : build(toVerdict(quoted), []));

  if (!comesNear(near)) {
    const isBrief = (draft: Answer): boolean =>
      budget.fits(draft) &&
      sizeOf(draft.passages) <= budget.characters * REFUSAL_SHARE &&
      draft.passages.every(({ score }) => score >= LEAST_SCORE);
    return withEvidence(REFUSAL, isBrief) ?? build(REFUSAL, []);
  }
  const { possible } = near;
  const doubtful = (): Answer =>
    quoting(possible, (quoted) => ({ status: "not_found", text: DOUBT, quoted }));
  const origin = confidence?.rule === "pinned answer" ? "pinned" : undefined;
  const unwritten = (): Answer => {
    if (!own || own.confidence.value < own.confidence.bar) return doubtful();
    return quoting(own.key, (quoted) => {
      return { status: "answered", origin, text: quotedAnswer(ranking.query, quoted), quoted };
    });
  };
  const given = unwritten();
  // An answer that a person has verified is given in its own words.
  if (!config.answer || origin) return given;

  const written = await writeAnswer(config.answer, ranking.query.asked, given.runs, notes, log);
  if (written === NO_ANSWER) return doubtful();
  const fitting = written && withEvidence({ status: "answered", origin: "written", ...written });
  if (written && !fitting) notes.push(TOO_LONG);
  // Built anew, since a note has been added.
  return fitting ?? unwritten();
}

function unfittedNotes({ reranker, vector }: Ranking): Note[] {
  const model = reranker?.name ?? vector?.model;
  if (!model || knownOf(model).confidence) return [];
  const text =
    "Confidence was not fitted for this model, so it leaves the model's scores out. Check it " +
    "with kb eval, and set confidence.minimum.";
  return [{ kind: "operator", text }];
}
