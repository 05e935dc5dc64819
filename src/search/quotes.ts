import { queryTerms, termsOf } from "../chunking/terms.js";
import type { Findings } from "./find.js";
import type { Candidate } from "./fuse.js";
import { exactness, literalsOf } from "./literals.js";
import { type Unit, unitsOf } from "./units.js";

/** A unit that could be quoted in answer. */
export interface Quote {
  source: Candidate;
  unit: Unit;
  /** The share of the question's terms that it holds with its headings, rare ones counting more. */
  coverage: number;
  /** The reranker's, if it was asked. */
  logit?: number;
  score: number;
}

const MOST_PASSAGES = 4;
/** A passage further behind the best than this is not quoted. */
const PASSAGE_MARGIN = 0.6;
const MOST_JUDGED = 32;

/** The units of the best passages, with the one that answers best first. */
export async function rankQuotes({ query, candidates, reranker }: Findings): Promise<Quote[]> {
  const best = candidates[0]?.total ?? 0;
  const sources = candidates
    .slice(0, MOST_PASSAGES)
    .filter(({ total }) => total >= best - PASSAGE_MARGIN);
  const coverageOf = coverage(query, candidates);
  const literals = literalsOf(query);
  const quotes = sources.flatMap((source) => {
    const units = unitsOf(source.passage);
    const exact = exactness(
      literals,
      units.map(({ plain }) => plain),
    );
    return units.map((unit, index): Quote => {
      const own = coverageOf(termsOf(unit.plain));
      const inPlace = coverageOf(termsOf(withHeading(source, unit)));
      const score = own + inPlace + (exact[index] as number) + (source.total - best);
      return { source, unit, coverage: inPlace, score };
    });
  });
  quotes.sort((a, b) => b.score - a.score);

  const judged = quotes.slice(0, MOST_JUDGED).filter(({ source }) => source.logit !== undefined);
  if (!reranker || judged[0] !== quotes[0]) return quotes;
  const logits = await reranker.judge(
    query,
    judged.map(({ source, unit }) => withHeading(source, unit)),
  );
  return judged
    .map((quote, index) => {
      const logit = logits[index] as number;
      return { ...quote, logit, score: quote.score + logit };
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
