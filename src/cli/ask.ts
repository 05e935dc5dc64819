import type { Match } from "../answer/match.js";
import { asLines, paragraphs, renderNotes } from "../service/render.js";
import type { Displayed } from "../service/search/ask.js";
import { renderExplanation } from "../service/search/explain.js";
import { pathOf, renderCitations, renderPossible } from "../service/search/render.js";
import { withSearcher } from "./open.js";
import { argumentsOf, type SearchOptions } from "./options.js";
import { show } from "./terminal.js";

export async function run(options: SearchOptions, words: string[]): Promise<void> {
  const request = { question: words.join(" "), ...argumentsOf(options) };
  const displayed = await withSearcher(options, (searcher, reader) =>
    searcher.askToDisplay(reader, request, { explain: options.explain }),
  );
  const { display: _, ...result } = displayed;
  show(options, result, () => render(displayed));
}

function render(result: Displayed): string {
  const { status, origin, answer, citations, possible = [], display, explanation } = result;
  // A person judges the quotes without being told to.
  const notes = result.notes.filter((_, at) => result.note_kinds?.[at] !== "assistant");
  return paragraphs(
    status === "answered" ? "" : `Status: ${status}\n${answer}`,
    origin ? paragraphs("Answer:", answer, renderCitations(citations)) : "",
    ...display.matches.map(renderMatch),
    ...possible.slice(1).map(renderPossible),
    renderNotes(notes),
    explanation ? renderExplanation(explanation) : "",
  );
}

/** The section, with a bar beside the lines that are quoted. */
function renderMatch({ passage, quotes }: Match, index: number): string {
  const { text, context, lines, outdated, continues } = passage;
  const isQuoted = (line: number): boolean =>
    quotes.some(({ lines: [first, last] }) => first <= line && line <= last);
  const body = text.split("\n").map((line, at) => `${isQuoted(lines[0] + at) ? "┃" : " "} ${line}`);
  const heading = `${index === 0 ? "Best match" : "Also"}: ${pathOf(passage)}`;
  return paragraphs(
    asLines([heading + (outdated ? " (outdated)" : "")]),
    [...(context ? [`  ${context}`] : []), ...body.map((line) => line.trimEnd())].join("\n"),
    continues ? "  (The section goes on.)" : "",
    renderCitations(quotes),
  );
}
