import type { PassageSketch, Scope } from "../store/scope.js";

/** What is known of a passage before its text is read. */
export interface Lead extends PassageSketch {
  /** BM25 of the passage, as a share of the best. */
  passageMatch: number;
  /** BM25 of the passage and of its document, in equal parts. */
  keyword: number;
  /** Absent if the query or the passage has no vector. */
  similarity?: number;
}

/** A query's vector, and how to compare others with it. */
export interface Sense {
  vector: Float32Array;
  similarityTo(other: Float32Array): number;
  similarityToTexts(texts: string[]): Promise<number[]>;
}

const DEPTH = 100;
/** A passage that is missing from a full list scores somewhere below its last. */
const BELOW_THE_LIST = 0.7;
/** A copy or a document with this many leads may be keeping others out of the lists. */
const CROWD = 25;
const MOST_ROUNDS = 3;

/**
 * The leads of the keyword and vector indexes. The sense comes as a promise, so that keywords are
 * looked up while the model runs.
 */
export async function retrieve(
  scope: Scope,
  terms: string[],
  sensing: Promise<Sense | undefined>,
  wanted: number,
): Promise<Lead[]> {
  const depth = Math.max(DEPTH, wanted * 4);
  const matchingDocuments = scope.matchDocuments(terms, depth);
  const leads = new Map<bigint, Lead>();
  let best: number | undefined;
  let narrowed = scope;
  for (let round = 1; round <= MOST_ROUNDS; round++) {
    const [hits, near, documents] = await Promise.all([
      narrowed.matchPassages(terms, depth),
      sensing.then((sense) => (sense ? narrowed.nearest(sense.vector, depth) : [])),
      matchingDocuments,
    ]);
    const sense = await sensing;
    best ??= hits[0]?.score;
    const passageShare = shares(new Map(hits.map(({ id, score }) => [id, score])), depth, best);
    const documentShare = shares(documents, depth);
    const ids = new Set([...hits.map(({ id }) => id), ...near]);
    const sketches = await scope.sketches([...ids].filter((id) => !leads.has(id)));
    for (const sketch of sketches) {
      const passageMatch = passageShare(sketch.id);
      const keyword = (passageMatch + documentShare(sketch.document)) / 2;
      const similarity = sketch.vector && sense?.similarityTo(sketch.vector);
      leads.set(sketch.id, { ...sketch, passageMatch, keyword, similarity });
    }

    const crowds = { documents: crowded(sketches, "document"), bodies: crowded(sketches, "body") };
    const isFull = hits.length === depth || near.length === depth;
    if (!isFull || !lacksVariety(sketches, wanted, crowds.bodies)) break;
    narrowed = narrowed.without(crowds.documents, crowds.bodies);
  }
  return [...leads.values()];
}

function shares<Key>(scores: Map<Key, number>, depth: number, top?: number): (key: Key) => number {
  const ranked = [...scores.values()];
  const best = top ?? ranked[0] ?? 1;
  const unlisted = ranked.length < depth ? 0 : (ranked.at(-1) as number) * BELOW_THE_LIST;
  return (key) => (scores.get(key) ?? unlisted) / best;
}

function crowded(sketches: PassageSketch[], field: "document" | "body"): string[] {
  const counts = new Map<string, number>();
  for (const sketch of sketches) counts.set(sketch[field], (counts.get(sketch[field]) ?? 0) + 1);
  return [...counts].flatMap(([value, count]) => (count >= CROWD ? value : []));
}

function lacksVariety(sketches: PassageSketch[], wanted: number, copies: string[]): boolean {
  const documents = new Set(sketches.map(({ document }) => document));
  return copies.length > 0 || (documents.size < wanted && crowded(sketches, "document").length > 0);
}
