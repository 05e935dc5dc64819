import type { ReadResult, SourcesResult } from "./results.js";

// Results as compact text, the same for an assistant and a terminal.

export function renderRead(
  result: ReadResult,
  [fromLine, fromColumn] = ["from_line", "from_column"],
): string {
  const { title, document, url, lines, text, next_line, next_column, notes } = result;
  const column = next_column ? ` and ${fromColumn} ${next_column}` : "";
  const more = next_line
    ? `The document goes on: read it with ${fromLine} ${next_line}${column}.`
    : "";
  return paragraphs(`${title}\n${place(document, lines)} · ${url}`, text, more, renderNotes(notes));
}

export function renderSources({ sources, notes }: SourcesResult): string {
  const rows = sources.map(({ name, type, documents, synced_at }) => {
    const synced = synced_at ? `synced ${synced_at}` : "not synced yet";
    return `${name} (${type}): ${documents} documents, ${synced}`;
  });
  return paragraphs(rows.join("\n") || "There are no sources.", renderNotes(notes));
}

export function renderNotes(notes: string[]): string {
  return notes.map((note) => `Note: ${note}`).join("\n");
}

export function place(document: string, [from, to]: [number, number]): string {
  return `${document}, ${from === to ? `line ${from}` : `lines ${from}-${to}`}`;
}

export function paragraphs(...parts: string[]): string {
  return parts.filter(Boolean).join("\n\n");
}
