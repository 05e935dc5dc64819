import type { Citation, Passage } from "../core/passage.js";
import type { AskResult, ReadResult, SearchResult, SourcesResult } from "./results.js";

// Results as compact text, the same for an assistant and a terminal.

export function renderSearch({ passages, notes }: SearchResult): string {
  const found = passages.length > 0 ? passages.map(renderPassage) : ["No passage matches."];
  return paragraphs(...found, renderNotes(notes));
}

/** The answer and its sources, without the passages. */
export function renderAnswer({ answer, citations, notes }: AskResult): string {
  return paragraphs(answer, citations.map(renderCitation).join("\n"), renderNotes(notes));
}

export function renderAsk(result: AskResult): string {
  const { status, passages } = result;
  const heading = status === "answered" ? "Passages:" : "Nearest passages, which may not answer:";
  const evidence = passages.length > 0 ? [heading, ...passages.map(renderPassage)] : [];
  return paragraphs(`Status: ${status}`, renderAnswer(result), ...evidence);
}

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

function renderPassage(passage: Passage): string {
  const { title, headings, document, lines, url, context, text, score, updated_at } = passage;
  const path = [...new Set([title, ...headings])].join(" > ");
  const facts = `${place(document, lines)} · score ${score.toFixed(2)} · ${updated_at.slice(0, 10)}`;
  return [`--- ${path}`, facts, url, "", ...(context ? [context] : []), text].join("\n");
}

function renderCitation({ n, title, document, lines, url }: Citation): string {
  return `[${n}] ${title} (${place(document, lines)}) ${url}`;
}

function renderNotes(notes: string[]): string {
  return notes.map((note) => `Note: ${note}`).join("\n");
}

function place(document: string, [from, to]: [number, number]): string {
  return `${document}, ${from === to ? `line ${from}` : `lines ${from}-${to}`}`;
}

function paragraphs(...parts: string[]): string {
  return parts.filter(Boolean).join("\n\n");
}
