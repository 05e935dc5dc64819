import { loadConfig } from "../../src/config/config.js";
import { rowsOf } from "../../src/store/lance.js";
import { Store } from "../../src/store/store.js";

/** Every row of the active index and every directory, in a form that two stores can be compared by. */
export async function contentOf({ config }: { config: string }) {
  const store = new Store(await loadConfig({ config }));
  const { manifest, directories } = await store.state();
  const table = await store.openTable(manifest!.active.table);
  const rows = await rowsOf<any>(table!.query());
  return { rows: rows.sort((a, b) => (a.key < b.key ? -1 : 1)), directories };
}
