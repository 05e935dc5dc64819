import type { Visible } from "../../access/gate.js";
import { answer } from "../../answer/answer.js";
import type { Config } from "../../config/config.js";
import type { Logger } from "../../core/log.js";
import { type Note, toNotes } from "../../core/results.js";
import { canRead } from "../../core/scripts.js";
import { indexNotes, languageNote, MULTILINGUAL_ADVICE } from "../../reports/notes.js";
import { choose, toPassage } from "../../retrieval/candidates.js";
import type { Models } from "../../retrieval/models.js";
import { toQuery } from "../../retrieval/query.js";
import { type Ranking, rank } from "../../retrieval/rank.js";
import type { View } from "../../store/store.js";
import { explanationOf } from "./explain.js";
import { type AskResult, capped, type SearchResult } from "./results.js";

export interface SearchContext {
  config: Config;
  view: View;
  /** What the reader may see, narrowed by the request's filters. */
  visible: Visible;
  models: Models;
  log: Logger;
  /** Aborts when the caller has gone. */
  signal?: AbortSignal;
  /** Many requests are waiting, so fewer passages are reranked. */
  isBusy?: boolean;
  /** Add each signal to the result. */
  explain?: boolean;
}

const PASSAGES_FOR_AN_ANSWER = 8;
const NOTHING = "There is nothing to search: the sources are empty, or closed to this reader.";

export async function search(
  context: SearchContext,
  query: string,
  limit: number,
): Promise<SearchResult> {
  const ranking = await rankWithNotes(context, query, limit);
  const chosen = choose(ranking.candidates, limit);
  const result = capped({ passages: chosen.map(toPassage), ...toNotes(ranking.notes) });
  return context.explain
    ? { ...result, explanation: explanationOf(ranking.query, chosen) }
    : result;
}

export async function ask(context: SearchContext, question: string): Promise<AskResult> {
  const limit = PASSAGES_FOR_AN_ANSWER;
  const ranking = await rankWithNotes(context, question, limit);
  const given = await answer(ranking, { ...context, scope: context.visible.scope, limit });
  const { status, text, citations, possible, confidence, passages } = given;
  const result = capped<AskResult>(
    {
      status,
      answer: text,
      confidence: Math.floor((confidence?.value ?? 0) * 100) / 100,
      citations,
      ...(possible && { possible }),
      passages: passages.map(toPassage),
      ...toNotes(given.notes),
    },
    given.needed,
  );
  if (!context.explain) return result;
  return { ...result, explanation: explanationOf(ranking.query, passages, confidence) };
}

async function rankWithNotes(
  context: SearchContext,
  question: string,
  wanted: number,
): Promise<Ranking> {
  const { view, visible } = context;
  const { scope } = visible;
  const language = languageNote(visible);
  const notes: Note[] = [...(await indexNotes(view.state, visible)), ...language];
  const profile = view.snapshot?.recipe.embedding;
  if (!profile || !scope?.groups.length) {
    if (notes.length === 0) notes.push({ kind: "reader", text: NOTHING });
    return { query: toQuery(question), candidates: [], notes };
  }
  if (!canRead(profile.scripts, question) && language.length === 0) {
    const text = `This query's language is searched by keyword only. ${MULTILINGUAL_ADVICE}`;
    notes.push({ kind: "operator", text });
  }
  const ranking = await rank(question, { ...context, scope, profile, wanted });
  return { ...ranking, notes: [...notes, ...ranking.notes] };
}
