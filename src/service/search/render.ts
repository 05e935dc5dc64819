import type { Citation, Passage } from "../../core/passage.js";
import { paragraphs, place, renderNotes } from "../render.js";
import type { AskResult, SearchResult } from "./results.js";

export function renderSearch({ passages, notes }: SearchResult): string {
  const found = passages.length > 0 ? passages.map(renderPassage) : ["No passage matches."];
  return paragraphs(...found, renderNotes(notes));
}

/** The answer or the possible ones, and their sources, without the passages. */
export function renderAnswer({ answer, citations, possible = [], notes }: AskResult): string {
  const quotes = possible.map((one) => `Possible answer ${renderCitation(one)}\n\n${one.quote}`);
  const sources = citations.map(renderCitation).join("\n");
  return paragraphs(answer, sources, ...quotes, renderNotes(notes));
}

export function renderAsk(result: AskResult): string {
  const { status, confidence, passages } = result;
  const heading = status === "answered" ? "Passages:" : "Nearest passages, which may not answer:";
  const evidence = passages.length > 0 ? [heading, ...passages.map(renderPassage)] : [];
  const verdict = `Status: ${status}\nConfidence: ${confidence.toFixed(2)}`;
  return paragraphs(verdict, renderAnswer(result), ...evidence);
}

function renderPassage(passage: Passage): string {
  const { title, headings, document, lines, url, context, text, score, updated_at } = passage;
  // A file's folders are in its name already.
  const folders = passage.path?.filter((name) => !document.includes(name)) ?? [];
  const path = [...new Set([...folders, title, ...headings])].join(" > ");
  const facts = [place(document, lines), `score ${score.toFixed(2)}`, updated_at.slice(0, 10)];
  if (passage.outdated) facts.push("outdated");
  return [`--- ${path}`, facts.join(" · "), url, "", ...(context ? [context] : []), text].join(
    "\n",
  );
}

function renderCitation({ n, title, document, lines, url }: Citation): string {
  return `[${n}] ${title} (${place(document, lines)}) ${url}`;
}
