import type { PassageVector, Scope } from "../store/scope.js";
import type { QueryVector } from "./question-embedder.js";

/** What the indexes say of a passage, before its text is read. */
export interface Hit extends PassageVector {
  /** BM25 of the passage and of its document, each as a share of the best. */
  passageMatch: number;
  documentMatch: number;
  /** Absent if the query or the passage has no vector. */
  similarity?: number;
}

const DEPTH = 100;
/** A passage that is missing from a full list scores somewhere below its last. */
const BELOW_THE_LIST = 0.7;
/** A copy or a document with this many hits may be keeping others out of the lists. */
const CROWD = 25;
const MOST_ROUNDS = 3;

/**
 * The hits of the keyword and vector indexes. The vector comes as a promise, so that keywords are
 * looked up while the model runs.
 */
export async function findHits(
  scope: Scope,
  terms: string[],
  embedding: Promise<QueryVector | undefined>,
  wanted: number,
): Promise<Hit[]> {
  const depth = Math.max(DEPTH, wanted * 4);
  const matchingDocuments = scope.matchDocuments(terms, depth);
  const hits = new Map<bigint, Hit>();
  let best: number | undefined;
  let narrowed = scope;
  for (let round = 1; round <= MOST_ROUNDS; round++) {
    const [matches, near, documents] = await Promise.all([
      narrowed.matchPassages(terms, depth),
      embedding.then((query) => (query ? narrowed.nearest(query.vector, depth) : [])),
      matchingDocuments,
    ]);
    const query = await embedding;
    best ??= matches[0]?.score;
    const passageShare = shares(new Map(matches.map(({ id, score }) => [id, score])), depth, best);
    const documentShare = shares(documents, depth);
    const ids = new Set([...matches.map(({ id }) => id), ...near]);
    const found = await scope.vectors([...ids].filter((id) => !hits.has(id)));
    for (const one of found) {
      hits.set(one.id, {
        ...one,
        passageMatch: passageShare(one.id),
        documentMatch: documentShare(one.document),
        similarity: one.vector && query?.similarityTo(one.vector),
      });
    }

    const [crowds, copies] = [crowded(found, "document"), crowded(found, "body")];
    const isFull = matches.length === depth || near.length === depth;
    const isFew = new Set(found.map(({ document }) => document)).size < wanted;
    if (!isFull || !(copies.length > 0 || (isFew && crowds.length > 0))) break;
    narrowed = narrowed.without(crowds, copies);
  }
  return [...hits.values()];
}

function shares<Key>(scores: Map<Key, number>, depth: number, top?: number): (key: Key) => number {
  const ranked = [...scores.values()];
  const best = top ?? ranked[0] ?? 1;
  const unlisted = ranked.length < depth ? 0 : (ranked.at(-1) as number) * BELOW_THE_LIST;
  return (key) => (scores.get(key) ?? unlisted) / best;
}

function crowded(found: PassageVector[], field: "document" | "body"): string[] {
  const counts = new Map<string, number>();
  for (const one of found) counts.set(one[field], (counts.get(one[field]) ?? 0) + 1);
  return [...counts].flatMap(([value, count]) => (count >= CROWD ? value : []));
}
