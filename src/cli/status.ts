import { OWNER } from "../access/gate.js";
import type { QueuedWork, Status } from "../reports/status.js";
import { asLines, counted } from "../service/render.js";
import { diagnosticLines } from "./diagnostics.js";
import { withSearcher } from "./open.js";
import type { ReadingOptions } from "./options.js";
import { show } from "./terminal.js";

export async function run(options: ReadingOptions): Promise<void> {
  const status = await withSearcher({ ...options, uses: [] }, (searcher, reader) =>
    searcher.status(options.as === undefined ? OWNER : reader),
  );
  show(options, status, render);
}

function render({ index, sources, notes }: Status): string {
  const lines: string[] = [];
  if (index) {
    lines.push(
      `Store:     ${index.store}${index.format ? ` (format ${index.format})` : ""}`,
      `Model:     ${index.model}`,
      `Reranker:  ${index.reranker ?? "off"}`,
      `Passages:  ${index.passages}, of which ${index.pending} wait for vectors`,
      "",
    );
  }
  for (const source of sources) {
    const { name, type, documents, synced_at, schedule, queued = [] } = source;
    const synced = synced_at ? `synced ${synced_at}` : "not synced yet";
    lines.push(
      `${name} (${type}): ${counted(documents, "document")}, ${synced}${schedule ? `, on ${schedule}` : ""}`,
    );
    lines.push(...diagnosticLines(source), ...queued.map(queuedLine));
  }
  return asLines([...lines, ...notes.map((note) => `Note: ${note}`)]);
}

function queuedLine({ id, attempts, next_attempt, error }: QueuedWork): string {
  const retry = error ? `, failed ${attempts} times, next try ${next_attempt}: ${error}` : "";
  return `  queued: ${id ?? "the whole source"}${retry}`;
}
