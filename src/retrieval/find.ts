import type { EmbeddingProfile } from "../core/recipe.js";
import type { Reranker } from "../models/reranker.js";
import type { Scope } from "../store/scope.js";
import { queryTerms } from "../text/terms.js";
import { type Candidate, fuse } from "./fuse.js";
import type { Models } from "./models.js";
import { rerank } from "./rerank.js";
import { retrieve, type Sense } from "./retrieve.js";
import { corrections, respelt, unknownWords } from "./spelling.js";

export interface Findings {
  /** With its spelling corrected. */
  query: string;
  /** Best first. */
  candidates: Candidate[];
  /** Set if it is on, working, and able to read the query. */
  reranker?: Reranker;
  /** Set if the embedding model is working and able to read the query. */
  sense?: Sense;
  notes: string[];
}

const NO_VECTORS = "The embedding model is not available, so this search was by keyword only.";
const NO_RERANKER = "The reranker is not available, so this result is less well ordered.";

/** The way from a query to ranked passages, the same for searching and for asking. */
export async function find(
  scope: Scope,
  profile: EmbeddingProfile,
  models: Models,
  typed: string,
  wanted: number,
): Promise<Findings> {
  const notes: string[] = [];
  let sensing: Promise<Sense | undefined> | undefined;
  const gather = async (query: string): Promise<Candidate[]> => {
    sensing = models.unlessBroken(senseOf(query, profile, models), notes, NO_VECTORS);
    return fuse(scope, query, await retrieve(scope, queryTerms(query), sensing, wanted), wanted);
  };
  let [candidates, reranker] = await Promise.all([
    gather(typed),
    models.unlessBroken(models.reranker(), notes, NO_RERANKER),
  ]);

  let query = typed;
  const unknown = await unknownWords(
    scope,
    typed,
    candidates,
    (word) => reranker?.knows(word) ?? false,
  );
  const corrected = await corrections(scope, unknown, candidates);
  if (corrected.size > 0) {
    query = respelt(typed, corrected);
    const changes = [...corrected].map(([word, meant]) => `"${word}" as "${meant}"`);
    notes.push(`The spelling was corrected: this result reads ${changes.join(" and ")}.`);
    candidates = await gather(query);
  }

  const fused = { query, candidates, sense: await sensing, notes };
  if (!reranker?.reads(query)) return fused;
  const reranked = await models.unlessBroken(
    rerank(reranker, query, candidates),
    notes,
    NO_RERANKER,
  );
  return reranked ? { ...fused, candidates: reranked, reranker } : fused;
}

export async function senseOf(
  query: string,
  profile: EmbeddingProfile,
  models: Models,
): Promise<Sense | undefined> {
  const meaning = await models.meaning(profile);
  const [vector] = await meaning.of([query]);
  if (!vector) return undefined;
  const similarityTo = (other: Float32Array): number => meaning.similarity(vector, other);
  return {
    vector,
    similarityTo,
    similarityToTexts: async (texts) => (await meaning.ofPassages(texts)).map(similarityTo),
  };
}
