import { differInScript } from "../core/scripts.js";
import type { Scope, StoredPassage } from "../store/scope.js";
import { isStopWord, termsOf } from "../text/terms.js";
import { exactness, literalsOf } from "./literals.js";
import type { Lead } from "./retrieve.js";

/** A passage with the evidence for it. */
export interface Candidate extends StoredPassage {
  similarity?: number;
  /** 0 to 1: how much of the query's identifiers, quotes or whole wording it holds. */
  exact: number;
  /** The reranker's, if it was asked. */
  logit?: number;
  /** The weighted sum of it all. */
  total: number;
}

// The keyword score has weight 1. docs/search.md tells how these were chosen.
const SIMILARITY_WEIGHT = 2;
const PAIRS_WEIGHT = 0.5;
const EXACT_WEIGHT = 1.5;
/** Each further passage of one document counts this much less. */
const REPEAT_COST = 0.1;
/** Beyond this many, a document's passages come after all others. */
const MOST_REPEATS = 8;
/** How near its best a document's other passages must score to speak for it. */
const SUPPORT_SHARPNESS = 8;
const MOST_SUPPORT = 0.25;

const SHORTLIST = 30;
/** The best of each index are always read, since their text may show what the sum does not. */
const BEST_OF_EACH = 6;

type Scored = Lead & { total: number };

/** Weighs the leads, and reads the most promising. Copies of a passage take one place. */
export async function fuse(
  scope: Scope,
  query: string,
  leads: Lead[],
  wanted: number,
): Promise<Candidate[]> {
  const bestSimilarity = Math.max(0, ...leads.map(({ similarity = 0 }) => similarity));
  const scored = withDocumentSupport(withoutCopies(weighed(leads, bestSimilarity)));
  const bestBy = (score: (lead: Scored) => number): Scored[] =>
    scored.toSorted((a, b) => score(b) - score(a)).slice(0, BEST_OF_EACH);
  const shortlist = [
    ...spread(scored, (lead) => lead.document).slice(0, Math.max(SHORTLIST, wanted * 2)),
    ...bestBy(({ passageMatch }) => passageMatch),
    ...bestBy(({ similarity = 0 }) => similarity),
  ];
  const byId = new Map(shortlist.map((lead) => [lead.id, lead]));
  const passages = await scope.passages([...byId.keys()]);

  const exact = exactness(
    literalsOf(query),
    passages.map(({ indexed }) => indexed),
  );
  const pairsIn = pairShare(termsOf(query));
  const candidates = passages.map((stored, index): Candidate => {
    const { similarity, keyword, total } = byId.get(stored.id) as Scored;
    const pairs = pairsIn(stored.terms.split(" "));
    // Keywords cannot speak for a passage in another language, so its similarity speaks twice.
    const isForeign = similarity !== undefined && differInScript(query, stored.indexed);
    const standIn = isForeign
      ? Math.max(0, (Math.max(0, similarity) / (bestSimilarity || 1)) ** 3 - keyword)
      : 0;
    const own = { similarity, exact: exact[index] as number };
    return {
      ...stored,
      ...own,
      total: total + standIn + PAIRS_WEIGHT * pairs + EXACT_WEIGHT * own.exact,
    };
  });
  return candidates.sort(byTotal);
}

/** Ties go by name and place, so that the order does not depend on how the store is laid out. */
export function byTotal(a: Candidate, b: Candidate): number {
  const [one, other] = [a.passage, b.passage];
  return (
    b.total - a.total || one.document.localeCompare(other.document) || one.lines[0] - other.lines[0]
  );
}

/** Best first, with `worth` lowered for each better passage of the same document. */
export function spread<Item extends { total: number }>(
  items: Item[],
  documentOf: (item: Item) => string,
): (Item & { worth: number })[] {
  const seen = new Map<string, number>();
  return items
    .toSorted((a, b) => b.total - a.total)
    .map((item) => {
      const repeats = seen.get(documentOf(item)) ?? 0;
      seen.set(documentOf(item), repeats + 1);
      const cost = repeats < MOST_REPEATS ? REPEAT_COST * repeats : 100;
      return { ...item, worth: item.total - cost };
    })
    .sort((a, b) => b.worth - a.worth);
}

/** A passage without a vector is taken to be about as similar as its keywords suggest. */
function weighed(leads: Lead[], bestSimilarity: number): Scored[] {
  const ceiling = Math.max(bestSimilarity, 0.6);
  return leads.map((lead) => {
    const similarity = lead.similarity ?? ceiling * (0.5 + 0.4 * lead.keyword);
    return { ...lead, total: SIMILARITY_WEIGHT * similarity + lead.keyword };
  });
}

function withoutCopies(leads: Scored[]): Scored[] {
  const best = new Map<string, Scored>();
  for (const lead of leads.sort(
    (a, b) => b.total - a.total || a.document.localeCompare(b.document),
  )) {
    if (!best.has(lead.body)) best.set(lead.body, lead);
  }
  return [...best.values()];
}

/** A document with several good passages is about the subject, where one may be a passing mention. */
function withDocumentSupport(bestFirst: Scored[]): Scored[] {
  const documents = new Map<string, { best: number; mass: number; similarity: number }>();
  for (const { document, total, similarity = 0 } of bestFirst) {
    const known = documents.get(document) ?? { best: total, mass: 0, similarity };
    known.mass += Math.exp((total - known.best) * SUPPORT_SHARPNESS);
    known.similarity = Math.max(known.similarity, similarity);
    documents.set(document, known);
  }
  return bestFirst.map((lead) => {
    const { mass = 1, similarity = 0 } = documents.get(lead.document) ?? {};
    const support = Math.min(MOST_SUPPORT, Math.log(mass) / SUPPORT_SHARPNESS);
    return { ...lead, total: lead.total + support + similarity - (lead.similarity ?? similarity) };
  });
}

/** Measures how many of a query's pairs of neighbours some terms hold, passing over stop words. */
function pairShare(query: string[]): (terms: string[]) => number {
  const telling = new Set(query.filter((term) => !isStopWord(term)));
  const pairsOf = (terms: string[]): Set<string> => {
    const pairs = new Set<string>();
    let previous: string | undefined;
    for (const term of terms) {
      if (telling.has(term)) {
        if (previous) pairs.add(`${previous} ${term}`);
        previous = term;
      } else if (previous && !isStopWord(term)) previous = undefined;
    }
    return pairs;
  };
  const wanted = pairsOf(query);
  return (terms) =>
    [...pairsOf(terms)].filter((pair) => wanted.has(pair)).length / (wanted.size || 1);
}
