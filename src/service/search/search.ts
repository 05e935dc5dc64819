import type { Visible } from "../../access/gate.js";
import { answer } from "../../answer/answer.js";
import type { Config } from "../../config/config.js";
import type { Logger } from "../../core/log.js";
import { canRead } from "../../core/scripts.js";
import { indexNotes, languageNote, MULTILINGUAL_ADVICE } from "../../reports/notes.js";
import { type Findings, find } from "../../retrieval/find.js";
import type { Models } from "../../retrieval/models.js";
import { choose, toPassage } from "../../retrieval/rerank.js";
import type { View } from "../../store/store.js";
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
  const { candidates, notes } = await rank(context, query, limit);
  return capped({ passages: choose(candidates, limit).map(toPassage), notes });
}

export async function ask(context: SearchContext, question: string): Promise<AskResult> {
  const { visible, config, log } = context;
  const limit = PASSAGES_FOR_AN_ANSWER;
  const findings = await rank(context, question, limit);
  return answer(findings, { scope: visible.scope, limit, writer: config.answer, log });
}

async function rank(
  { view, visible, models }: SearchContext,
  query: string,
  wanted: number,
): Promise<Findings> {
  const { scope } = visible;
  const notes = [...(await indexNotes(view.state, visible)), ...languageNote(visible)].map(
    ({ text }) => text,
  );
  const profile = view.snapshot?.recipe.embedding;
  if (!profile || !scope?.groups.length) {
    return { query, candidates: [], notes: notes.length > 0 ? notes : [NOTHING] };
  }
  if (!canRead(profile.scripts, query) && !notes.at(-1)?.endsWith(MULTILINGUAL_ADVICE)) {
    notes.push(`This query's language is searched by keyword only. ${MULTILINGUAL_ADVICE}`);
  }
  const findings = await find(scope, profile, models, query, wanted);
  return { ...findings, notes: [...notes, ...findings.notes] };
}
