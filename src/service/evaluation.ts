import type { Reader } from "../core/access.js";
import { RESULT_CHARACTERS } from "../core/results.js";
import { type Evaluation, evaluate, type Subject } from "../reports/evaluate.js";
import type { Question } from "../reports/question-set.js";
import { charactersIn } from "./budget.js";
import { renderAsk } from "./search/render.js";
import type { Searcher } from "./searcher.js";

export interface EvaluationOptions {
  withQueries?: boolean;
  maxCharacters?: number;
}

/** Enough passages for ten documents, as a document takes at most two places. */
const PASSAGES = 20;

export async function evaluateAs(
  searcher: Searcher,
  reader: Reader,
  questions: Question[],
  { withQueries, maxCharacters }: EvaluationOptions = {},
): Promise<Evaluation> {
  await searcher.warm();
  const subject: Subject = {
    search: (query) => searcher.search(reader, { query, limit: PASSAGES }),
    async ask({ question, queries }) {
      const more = { queries: withQueries ? queries : undefined, max_characters: maxCharacters };
      const result = await searcher.ask(reader, { question, ...more });
      const characters = charactersIn(result, renderAsk);
      return {
        ...result,
        characters,
        fits: characters <= (maxCharacters ?? RESULT_CHARACTERS.usual),
      };
    },
    documents: () => searcher.catalogue(reader),
  };
  return evaluate(subject, questions);
}
