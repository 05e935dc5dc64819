import { lance, type Table } from "./lance.js";

/** Reads all of an index table's files, so that a damaged one throws. */
export async function verifyIndex(table: Table): Promise<void> {
  let vector: Float32Array | undefined;
  for await (const batch of table.query()) {
    for (const value of vector ? [] : (batch.getChild("vector") ?? [])) vector ??= value?.toArray();
  }
  for (const column of ["terms", "document_terms"]) {
    const match = new lance.MatchQuery("the a 1", column);
    await table.query().fullTextSearch(match).select(["_score"]).limit(1).toArrow();
  }
  await table.countRows("rule = ''");
  if (vector)
    await table.query().nearestTo(vector).column("vector").select(["_distance"]).toArrow();
  table.close();
}
