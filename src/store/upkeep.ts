import { lance, type Table } from "./lance.js";
import { is } from "./predicate.js";

/**
 * Every commit adds a fragment and rows that queries must scan, but compacting holds up commits for
 * a second or more. So how much is tolerated depends on what else is going on.
 */
export type Upkeep = "filling" | "busy" | "idle" | "finished";

interface Tolerance {
  fragments: number;
  /** Rows outside the keyword index: this many or this share, whichever is more. */
  rows: number;
  share: number;
  /** The vectors there may be, as a multiple of those that the vector index was trained on. */
  growth: number;
}

const TOLERATED: Record<Upkeep, Tolerance> = {
  filling: { fragments: 40, rows: 20_000, share: 0.3, growth: 2 },
  busy: { fragments: 40, rows: 1000, share: 0.08, growth: 2 },
  idle: { fragments: 3, rows: 200, share: 0, growth: 1.1 },
  finished: { fragments: 1, rows: 0, share: 0, growth: 1.1 },
};

/** Long enough for a query in another process to finish on the version that it began with. */
export const GRACE_MS = 30_000;

/** Below this many vectors, an exact search is as quick as an index. */
const VECTORS_FOR_INDEX = 2000;
const VECTORS_PER_PARTITION = 8192;
/** Each compaction adds a segment to the vector index, and never joins two segments' fragments. */
const MOST_SEGMENTS = 6;
const ROWS_PER_FRAGMENT = 2 ** 20;
/** Below this many rows, reading every row's rule takes only a few milliseconds. */
export const ROWS_FOR_RULE_INDEX = 20_000;

/** The upkeep that a table is due, and the size that it has to work through. */
export interface UpkeepPlan {
  rows: number;
  megabytes: number;
  /** How many vectors the vector index is trained on anew. */
  train?: number;
  compact: boolean;
  indexRules: boolean;
}

/** Undefined if nothing is due. */
export async function planUpkeep(table: Table, occasion: Upkeep): Promise<UpkeepPlan | undefined> {
  const { numRows, totalBytes, fragmentStats } = await table.stats();
  const index = await table.indexStats("terms_idx");
  const unindexed = index?.numUnindexedRows ?? 0;
  const { fragments, rows, share, growth } = TOLERATED[occasion];
  const segments = (await table.indexStats("vector_idx"))?.numIndices ?? 1;
  const isSplintered = segments > MOST_SEGMENTS;
  const fewestFragments = segments - 1 + Math.ceil(numRows / ROWS_PER_FRAGMENT);
  const due =
    isSplintered ||
    fragmentStats.numFragments > fragments + fewestFragments ||
    unindexed > Math.max(rows, numRows * share) ||
    // With nothing indexed, BM25 has no statistics to rank by.
    (unindexed > 0 && !index?.numIndexedRows);
  const hasTime = occasion === "idle" || occasion === "finished";
  if (!due && !hasTime) return undefined;

  const vectors = await countVectors(table);
  const isOutgrown = vectors >= Math.max(VECTORS_FOR_INDEX, growth * (await trainedOn(table)));
  const plan: UpkeepPlan = {
    rows: numRows,
    megabytes: totalBytes / 2 ** 20,
    train: isSplintered || isOutgrown ? vectors : undefined,
    compact: due || isOutgrown || (await hasExpiredVersions(table)),
    indexRules: numRows >= ROWS_FOR_RULE_INDEX && !(await table.indexStats("rule_idx")),
  };
  return plan.compact || plan.indexRules ? plan : undefined;
}

export async function performUpkeep(table: Table, plan: UpkeepPlan): Promise<void> {
  // Before compacting, which can then join all fragments.
  if (plan.train !== undefined) await trainVectorIndex(table, plan.train);
  if (plan.compact) await compact(table);
  if (plan.indexRules) await table.createIndex("rule", { config: lance.Index.btree() });
}

/** Does whatever is due, in this process. */
export async function upkeep(table: Table, occasion: Upkeep): Promise<void> {
  const plan = await planUpkeep(table, occasion);
  if (plan) await performUpkeep(table, plan);
}

export async function createKeywordIndexes(table: Table): Promise<void> {
  for (const column of ["terms", "document_terms"]) {
    // The terms arrive analysed: see text/terms.ts.
    const config = lance.Index.fts({
      baseTokenizer: "whitespace",
      lowercase: false,
      stem: false,
      removeStopWords: false,
      asciiFolding: false,
      maxTokenLength: 1024,
      withPosition: false,
    });
    await table.createIndex(column, { config, replace: true });
  }
}

export async function compact(table: Table, graceMs = GRACE_MS, soleWriter = true): Promise<void> {
  // With one writer, a file that no version names is left over from a crash.
  await table.optimize({
    cleanupOlderThan: new Date(Date.now() - graceMs),
    deleteUnverified: soleWriter,
  });
}

async function hasExpiredVersions(table: Table): Promise<boolean> {
  const superseded = (await table.listVersions()).slice(0, -1);
  return superseded.some(({ timestamp }) => Date.now() - timestamp.getTime() > GRACE_MS);
}

async function trainedOn(table: Table): Promise<number> {
  const metadata = (await table.schema()).fields.find(({ name }) => name === "vector")?.metadata;
  return Number(metadata?.get("trained_on") ?? 0);
}

function countVectors(table: Table): Promise<number> {
  return table.countRows(`${is("vector_state", "done")} AND ${is("kind", "passage")}`);
}

async function trainVectorIndex(table: Table, vectors: number): Promise<void> {
  const isWanted = vectors >= VECTORS_FOR_INDEX;
  if (isWanted) {
    const numPartitions = Math.ceil(vectors / VECTORS_PER_PARTITION);
    const config = lance.Index.ivfRq({ numPartitions });
    await table.createIndex("vector", { config, replace: true });
  } else await table.dropIndex("vector_idx");
  const metadata = { trained_on: `${isWanted ? vectors : 0}` };
  await table.updateFieldMetadata([{ path: "vector", metadata }]);
}
