import type { Config } from "../../config/config.js";
import { Store } from "../../store/store.js";
import { Writer } from "../../store/writer.js";

export async function checkStore(config: Config): Promise<string> {
  const store = new Store(config);
  await store.verify();
  const format = await store.read(async ({ state }) => state.manifest?.format);
  const found = `${config.store}, ${format ? `format ${format}` : "empty until kb sync has run"}`;
  if (config.sources.length === 0) return found;
  const writer = await Writer.tryOpen(store, () => {});
  if (!(writer instanceof Writer)) return `${found}, being written by a sync`;
  await writer.release();
  return `${found}, writable`;
}
