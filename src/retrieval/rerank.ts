import type { Passage } from "../core/passage.js";
import type { Reranker } from "../models/reranker.js";
import { byTotal, type Candidate, spread } from "./fuse.js";

const LOGIT_WEIGHT = 0.08;
/** Passages further behind the best than this hardly ever overtake it, and are not judged. */
const DOUBT = 0.6;
const FEWEST_JUDGED = 4;
const MOST_JUDGED = 20;
const MOST_PER_DOCUMENT = 2;

/** Has the reranker judge the passages whose order is in doubt. */
export async function rerank(
  reranker: Reranker,
  query: string,
  candidates: Candidate[],
): Promise<Candidate[]> {
  const ordered = spread(candidates, ({ passage }) => passage.document);
  const cutoff = (ordered[0]?.worth ?? 0) - DOUBT;
  const doubtful = ordered
    .slice(0, MOST_JUDGED)
    .filter(({ worth }, index) => index < FEWEST_JUDGED || worth >= cutoff);
  const judged = doubtful.filter(({ indexed }) => reranker.reads(indexed));
  if (judged.length === 0) return candidates;

  const logits = await reranker.judge(
    query,
    judged.map(({ indexed }) => indexed),
  );
  const [least, most] = [Math.min(...logits), Math.max(...logits)];
  return ordered
    .map((candidate) => {
      const logit = logits[judged.indexOf(candidate)];
      // What the reranker cannot read is not held against a passage.
      const assumed = doubtful.includes(candidate) ? most : least;
      return { ...candidate, logit, total: candidate.total + LOGIT_WEIGHT * (logit ?? assumed) };
    })
    .sort(byTotal);
}

/** The best, with no document filling the list unless there is nothing else to fill it with. */
export function choose(candidates: Candidate[], limit: number): Candidate[] {
  const most = Math.min(MOST_PER_DOCUMENT, Math.ceil(limit / 2));
  const counts = new Map<string, number>();
  const varied = candidates.filter(({ passage: { document } }) => {
    counts.set(document, (counts.get(document) ?? 0) + 1);
    return (counts.get(document) as number) <= most;
  });
  const rest = candidates.filter((candidate) => !varied.includes(candidate));
  return [...varied, ...rest].slice(0, limit).sort(byTotal);
}

export function toPassage({ passage, total }: Candidate): Passage {
  const score = 1 / (1 + Math.exp(-1.5 * (total - 1.8)));
  return { ...passage, score: Number(score.toFixed(3)) };
}
