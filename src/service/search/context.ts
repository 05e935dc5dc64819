import type { Visible } from "../../access/gate.js";
import type { Config } from "../../config/config.js";
import { rerankerFor } from "../../config/models.js";
import type { Logger } from "../../core/log.js";
import type { Note } from "../../core/results.js";
import { canRead } from "../../core/scripts.js";
import { indexNotes, languageNote, MULTILINGUAL_ADVICE } from "../../reports/notes.js";
import type { Models } from "../../retrieval/models.js";
import { toQuery } from "../../retrieval/query.js";
import { type Ranking, type RankOptions, rank } from "../../retrieval/rank.js";
import type { View } from "../../store/store.js";
import { otherLanguageAdvice } from "./language.js";

export interface SearchContext {
  config: Config;
  view: View;
  /** What the reader may see, narrowed by the request's filters. */
  visible: Visible;
  models: Models;
  log: Logger;
  /** Aborts when the caller has gone. */
  signal?: AbortSignal;
  /** Add each signal to the result. */
  explain?: boolean;
  /** Notes that will be put before the result's own, and need room in it. */
  notes?: Note[];
}

export interface Searches {
  rankings: [Ranking, ...Ranking[]];
  /** What there is to say so far, each thing once. A model that fails later adds to it. */
  notes(): Note[];
  /** Set if the question is in a language that neither the models nor most pages have. */
  otherLanguage?: string;
}

const NOTHING = "There is nothing to search: the sources are empty, or closed to this reader.";

/** Ranks the passages for the question, and for each further query. */
export async function searchesFor(
  context: SearchContext,
  question: string,
  queries: string[] | undefined,
  depth: Pick<RankOptions, "wanted" | "reranked">,
): Promise<Searches> {
  const { view, visible } = context;
  const { scope } = visible;
  const language = languageNote(visible);
  const first: Note[] = [...(await indexNotes(view.state, visible)), ...language];
  const profile = view.snapshot?.recipe.embedding;
  if (!profile || !scope?.groups.length) {
    if (first.length === 0) first.push({ kind: "reader", text: NOTHING });
    return {
      rankings: [{ query: toQuery(question), candidates: [], notes: [] }],
      notes: () => first,
    };
  }
  if (!canRead(profile.scripts, question) && language.length === 0) {
    const text = `This query's language is searched by keyword only. ${MULTILINGUAL_ADVICE}`;
    first.push({ kind: "operator", text });
  }
  const advice = await otherLanguageAdvice(scope, profile, question);
  const reranker = rerankerFor(context.config, view.state, profile);
  const wordings = [...new Set([question, ...(queries ?? [])])];
  const rankings = await Promise.all(
    wordings.map((wording) => rank(wording, { ...context, scope, profile, reranker, ...depth })),
  );
  const notes = (): Note[] => {
    const all = [...first, ...rankings.flatMap((ranking) => ranking.notes)];
    return [...new Map(all.map((note) => [note.text, note])).values()];
  };
  return { rankings: rankings as Searches["rankings"], notes, otherLanguage: advice };
}
