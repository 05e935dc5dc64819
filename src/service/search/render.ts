import type { Citation, Passage } from "../../core/passage.js";
import { paragraphs, place, renderNotes } from "../render.js";
import type { AskResult, SearchResult } from "./results.js";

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

function renderPassage(passage: Passage): string {
  const { title, headings, document, lines, url, context, text, score, updated_at } = passage;
  const path = [...new Set([title, ...headings])].join(" > ");
  const facts = `${place(document, lines)} · score ${score.toFixed(2)} · ${updated_at.slice(0, 10)}`;
  return [`--- ${path}`, facts, url, "", ...(context ? [context] : []), text].join("\n");
}

function renderCitation({ n, title, document, lines, url }: Citation): string {
  return `[${n}] ${title} (${place(document, lines)}) ${url}`;
}
