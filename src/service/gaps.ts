import { OWNER, visibleTo } from "../access/gate.js";
import type { Reader } from "../core/access.js";
import { NotFoundError, UsageError } from "../core/errors.js";
import { type Note, withNotes } from "../core/results.js";
import { type Gaps, reportGaps } from "../reports/gaps.js";
import { questionKey, readQuestions, type Wording } from "../reports/questions.js";
import { findUnanswered, groupWordings } from "../reports/unanswered.js";
import type { QuestionEmbedder } from "../retrieval/question-embedder.js";
import type { QuestionLog } from "../store/question-log.js";
import type { View } from "../store/store.js";
import { outcomeOf, type Recorder } from "./recorder.js";
import { ask, type SearchContext } from "./search/search.js";

/** `visible` is the whole index: a question is a gap only if no page at all answers it. */
export interface GapsContext extends SearchContext {
  questions: QuestionLog;
  /** Absent on a server that writes nothing. */
  recorder?: Recorder;
}

export function requireOperator(reader: Reader | typeof OWNER): void {
  if (reader !== OWNER && !reader.operator) {
    throw new UsageError("Gaps are for operators. Set operator: true under the user in kb.yaml.");
  }
}

export function versionOf({ snapshot }: View): string | undefined {
  return snapshot && `${snapshot.table}@${snapshot.version}`;
}

export async function findGaps(
  context: GapsContext,
  reader: Reader | typeof OWNER,
  limit: number,
): Promise<Gaps> {
  const { config, view } = context;
  const questions = await readQuestions(context.questions);
  const wordings = [...questions.wordings.values()];
  const unanswered = await findUnanswered(wordings, await embedderOf(context, wordings), {
    index: versionOf(view),
    limit,
    recheck: (wording, index) => recheck(context, wording, index),
  });
  const { scope } = await visibleTo(config, view, reader);
  const off: Note = { kind: "operator", text: "Recording is off: see questions.record." };
  const report = await reportGaps(scope, questions, unanswered, limit);
  return withNotes(report, config.questions.record ? [] : [off]);
}

/** Takes a question off the report, with its other wordings, until someone asks it again. */
export async function dismissGap(context: GapsContext, question: string): Promise<string[]> {
  const { wordings, complaints } = await readQuestions(context.questions);
  const all = [...wordings.values()];
  const key = questionKey(question);
  const isMeant = (one: { question: string }): boolean => questionKey(one.question) === key;
  const groups = await groupWordings(all, await embedderOf(context, all));
  const group = groups.find((members) => members.some(isMeant)) ?? all.filter(isMeant);
  const meant = group.length > 0 ? group : complaints.filter(isMeant);
  if (meant.length === 0) {
    throw new NotFoundError(
      `${JSON.stringify(question)} is not among the gaps or the wrong answers. Copy it from kb gaps.`,
    );
  }
  const dismissed = meant.map((one) => one.question);
  await context.questions.add({ dismissed: dismissed.map(questionKey) });
  return dismissed;
}

async function embedderOf(
  { view, models }: SearchContext,
  wordings: Wording[],
): Promise<QuestionEmbedder | undefined> {
  const profile = view.snapshot?.recipe.embedding;
  return profile && wordings.length > 1 ? models.embedder(profile) : undefined;
}

async function recheck(
  context: GapsContext,
  wording: Wording,
  index: string,
): Promise<Wording | undefined> {
  // Without the answer writer, which would be sent pages that nobody has asked it to read.
  const config = { ...context.config, answer: undefined };
  const outcome = outcomeOf(await ask({ ...context, config }, wording.question));
  await context.recorder?.tryToAdd({ rechecked: questionKey(wording.question), outcome, index });
  return outcome === "answered" ? undefined : { ...wording, doubtful: outcome === "doubtful" };
}
