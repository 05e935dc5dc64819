import { DamagedStoreError } from "./faults.js";
import type { Table } from "./lance.js";
import { type SourceState, type State, toState } from "./state.js";
import { isIndexTable, STATE_TABLE, type Store } from "./store.js";
import { createKeywordIndexes } from "./upkeep.js";

/**
 * Drops the tables that cannot be read, and gives the state that is left. An index whose rows can
 * still be read stays under a recipe that matches none, so a sync copies it with its vectors.
 */
export async function setDamageAside(store: Store): Promise<State> {
  const connection = await store.connection();
  const unlessDamaged = (error: unknown): undefined => {
    const fault = store.fault("read", error);
    if (!(fault instanceof DamagedStoreError)) throw fault;
    return undefined;
  };
  const stored = await store.storedState().catch(unlessDamaged);
  const { manifest, ...state } = stored ?? toState([]);
  const active = manifest?.active;
  const opening = active && connection.openTable(active.table);
  const isReadable = await opening?.then(reindexed).catch(unlessDamaged);

  for (const table of await connection.tableNames()) {
    const isKept = isReadable && table === active?.table;
    const isLost = table === STATE_TABLE ? !stored : isIndexTable(table) && !isKept;
    if (isLost) await connection.dropTable(table);
  }
  store.reconnect();
  if (manifest && active && isReadable) {
    const recipe = { ...active.recipe, id: "damaged" };
    return { ...state, manifest: { format: manifest.format, active: { ...active, recipe } } };
  }
  // Only the readers outlive the pages: kb.yaml may have lost them since.
  const sources = [...state.sources].map(([name, { type, readers }]): [string, SourceState] => [
    name,
    { type, readers, failed: [], skipped: [], warnings: [] },
  ]);
  return { ...state, sources: new Map(sources) };
}

/** Reads every row, then builds the search indexes anew from them. */
async function reindexed(table: Table): Promise<true> {
  for await (const _ of table.query());
  for (const name of ["vector_idx", "rule_idx"]) {
    await table.dropIndex(name).catch((error) => {
      if (!/not found/i.test(error.message)) throw error;
    });
  }
  await createKeywordIndexes(table);
  return true;
}
