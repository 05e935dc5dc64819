import type { Findings } from "../retrieval/find.js";
import type { Candidate } from "../retrieval/fuse.js";
import { exactness, literalsOf } from "../retrieval/literals.js";
import { queryTerms, termsOf } from "../text/terms.js";
import { type Unit, unitsOf } from "./units.js";

/** A unit that could be quoted in answer. */
export interface Quote {
  source: Candidate;
  unit: Unit;
  /** The reranker's, if it was asked. */
  logit?: number;
  score: number;
}

const MOST_PASSAGES = 4;
/** A passage further behind the best than this is not quoted. */
const PASSAGE_MARGIN = 0.6;
const MOST_JUDGED = 32;

/** The units of the best passages, with the one that answers best first. */
export async function rankQuotes(findings: Findings): Promise<Quote[]> {
  const { query, candidates, reranker, sense } = findings;
  const best = candidates[0]?.total ?? 0;
  const sources = candidates
    .slice(0, MOST_PASSAGES)
    .filter(({ total }) => total >= best - PASSAGE_MARGIN);
  const coverageOf = coverage(query, candidates);
  const literals = literalsOf(query);
  const all = sources.flatMap((source) => {
    const units = unitsOf(source.passage);
    const exact = exactness(
      literals,
      units.map(({ plain }) => plain),
    );
    return units.map((unit, index) => {
      const text = withHeading(source, unit);
      const words =
        coverageOf(termsOf(unit.plain)) + coverageOf(termsOf(text)) + (exact[index] as number);
      return { source, unit, text, words, behind: best - source.total };
    });
  });
  const likely = all
    .sort((a, b) => b.words - b.behind - (a.words - a.behind))
    .slice(0, MOST_JUDGED);

  // Scores are on the scale of the reranker's logits, whichever model gives them.
  const texts = likely.map(({ text }) => text);
  const logits = texts.every((text) => reranker?.reads(text))
    ? await reranker?.judge(query, texts)
    : undefined;
  const hasVectors = sources.every(({ similarity }) => similarity !== undefined);
  const similarities = !logits && hasVectors ? await sense?.similarityToTexts(texts) : undefined;
  return likely
    .map(({ source, unit, words, behind }, index): Quote => {
      const logit = logits?.[index];
      const fit =
        logit === undefined ? 8 * words + 20 * (similarities?.[index] ?? 0) : logit + 1.5 * words;
      // Code repeats a question's words without saying anything. It comes with its introduction.
      return { source, unit, logit, score: fit - 4 * behind - (unit.kind === "code" ? 2 : 0) };
    })
    .sort((a, b) => b.score - a.score);
}

/** "It is kept for 30 days" means something only under its heading. */
function withHeading({ passage }: Candidate, unit: Unit): string {
  return `${[...new Set([passage.title, passage.headings.at(-1) ?? passage.title])].join(" > ")}\n${unit.plain}`;
}

/** Measures how much of a query some terms hold. Terms that few of the passages have count more. */
export function coverage(query: string, passages: Candidate[]): (terms: string[]) => number {
  const held = passages.map(({ terms }) => new Set(terms.split(" ")));
  const weights = queryTerms(query).map((term) => {
    const holders = held.filter((terms) => terms.has(term)).length;
    return { term, weight: 1 + Math.log((held.length + 1) / (holders + 1)) };
  });
  const total = weights.reduce((sum, { weight }) => sum + weight, 0) || 1;
  return (terms) =>
    weights.reduce((sum, { term, weight }) => sum + (terms.includes(term) ? weight : 0), 0) / total;
}
