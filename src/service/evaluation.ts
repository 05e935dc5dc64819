import type { Reader } from "../core/access.js";
import { type Evaluation, evaluate, type Question, type Subject } from "../reports/evaluate.js";
import type { Searcher } from "./searcher.js";

/** Enough passages for ten documents, as a document takes at most two places. */
const PASSAGES = 20;

export async function evaluateAs(
  searcher: Searcher,
  reader: Reader,
  questions: Question[],
): Promise<Evaluation> {
  await searcher.warm();
  const subject: Subject = {
    search: (query) => searcher.search(reader, { query, limit: PASSAGES }),
    ask: (question) => searcher.ask(reader, { question }),
    documents: () => searcher.catalogue(reader),
  };
  return evaluate(subject, questions);
}
