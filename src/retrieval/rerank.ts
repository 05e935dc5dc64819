import type { Reranker } from "../models/reranker.js";
import type { StoredPassage } from "../store/scope.js";
import { linkedAddresses } from "../text/addresses.js";
import { fileNameOf } from "../text/metadata.js";
import { termsOf } from "../text/terms.js";
import { byScore, type Candidate, spread, withSignals } from "./candidates.js";
import type { Query } from "./query.js";

/** Has the reranker read the best `depth` candidates. The others count as the worst of those. */
export async function rerank(
  reranker: Reranker,
  query: Query,
  candidates: Candidate[],
  depth: number,
  signal?: AbortSignal,
): Promise<Candidate[]> {
  const leading = spread(candidates, ({ passage }) => passage.document).slice(0, depth);
  const judged = leading.filter(({ indexed }) => reranker.reads(indexed));
  if (judged.length === 0) return candidates;

  const texts = judged.map((one) => placeFor(query, one) + one.indexed);
  const logits = await logitsOf(reranker, query, texts, signal);
  const [least, most] = [Math.min(...logits), Math.max(...logits)];
  return candidates
    .map((candidate) => {
      const logit = logits[judged.indexOf(candidate)];
      // What the reranker cannot read is not held against a passage.
      const assumed = leading.includes(candidate) ? most : least;
      return { ...withSignals(candidate, { reranker: logit ?? assumed }), logit };
    })
    .sort(byScore);
}

/** For each text, its logit under the reading of the query that fits it best. */
export async function logitsOf(
  reranker: Reranker,
  { readings }: Query,
  texts: string[],
  signal?: AbortSignal,
): Promise<number[]> {
  const all = await Promise.all(readings.map((reading) => reranker.judge(reading, texts, signal)));
  return texts.map((_, at) => Math.max(...all.map((logits) => logits[at] as number)));
}

/** The folders, file name, aliases and addresses that the query speaks of, where the passage does not. */
export function placeFor(query: Query, stored: StoredPassage): string {
  const { passage, indexed, terms, aliases = [] } = stored;
  const id = passage.document.slice(passage.source.length + 1);
  const said = new Set(termsOf(indexed));
  const addresses = linkedAddresses(query.typed, terms).slice(0, 1);
  return [...(passage.path ?? []), fileNameOf(id), ...aliases, ...addresses]
    .filter((name) => termsOf(name).some((term) => query.terms.includes(term) && !said.has(term)))
    .map((name) => `${name} > `)
    .join("");
}
