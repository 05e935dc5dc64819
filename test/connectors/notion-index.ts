import notion from "../../connectors/notion/index.js";
import type { Document } from "../../src/core/document.js";
import { collect } from "../../src/kit/paginate.js";
import type { FakeNotion } from "../fakes/notion.js";
import { connect, signal } from "./contract.js";

/** A connector, and an index that follows it as a sync would. */
export async function openNotion(fake: FakeNotion, options: object = {}) {
  const index = new Map<string, Document>();
  const warnings: string[] = [];
  const connector = await connect(
    notion,
    { ...fake.options, ...options },
    { indexed: async () => [...index.values()], warn: (message) => warnings.push(message) },
  );
  const list = () => collect(connector.list(signal));
  /** Gives the number of documents fetched. */
  async function sync() {
    const entries = await list();
    const listed = new Set(entries.map(({ id }) => id));
    for (const id of index.keys()) if (!listed.has(id)) index.delete(id);
    let fetched = 0;
    for (const entry of entries) {
      const stored = index.get(entry.id);
      if (stored?.version === entry.version) {
        index.set(entry.id, { ...stored, ...entry });
        continue;
      }
      fetched++;
      const document = await connector.fetch(entry.id, signal, entry);
      if (document) index.set(entry.id, document);
      else index.delete(entry.id);
    }
    return fetched;
  }
  return {
    connector,
    index,
    warnings,
    list,
    sync,
    fetch: (id: string) => connector.fetch(id, signal),
    check: () => connector.check!(signal),
    async titles() {
      await sync();
      return [...index.values()].map(({ title }) => title).sort();
    },
  };
}
