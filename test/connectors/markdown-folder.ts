import { vi } from "vitest";
import markdown from "../../connectors/markdown/index.js";
import { collect } from "../../src/kit/paginate.js";
import { tempDir } from "../support/files.js";
import { connect, signal } from "./contract.js";

export async function openSource(options: object, context = {}) {
  const warn = vi.fn();
  const connector = await connect(markdown, options, { warn, ...context });
  const list = () => collect(connector.list(signal));
  const ids = async () => (await list()).map(({ id }) => id);
  const fetch = (id: string) => connector.fetch(id, signal);
  /** By id, as a sync reads them. */
  async function documents() {
    const fetched = (await list()).map((entry) => connector.fetch(entry.id, signal, entry));
    return Object.fromEntries((await Promise.all(fetched)).map((one) => [one!.id, one!]));
  }
  const warnings = () => warn.mock.calls.flat().join("\n");
  return { warn, warnings, connector, list, ids, fetch, documents };
}

export async function open(files: Record<string, string | Uint8Array>, options = {}) {
  const path = tempDir(files);
  return { path, ...(await openSource({ path, ...options })) };
}

export function named(...names: string[]) {
  return Object.fromEntries(names.map((name) => [name, "Text."]));
}

export async function page(text: string) {
  return (await (await open({ "a.md": text })).fetch("a.md"))!;
}
