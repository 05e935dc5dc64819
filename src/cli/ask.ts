import { renderExplanation } from "../service/search/explain.js";
import { renderAnswer, renderAsk } from "../service/search/render.js";
import type { AskResult } from "../service/search/results.js";
import { withSearcher } from "./open.js";
import { type FilterOptions, filtersOf } from "./options.js";
import { show } from "./terminal.js";

export async function run(
  options: FilterOptions & { explain?: boolean },
  words: string[],
): Promise<void> {
  const request = { question: words.join(" "), ...filtersOf(options) };
  const result = await withSearcher(options, (searcher, reader) =>
    searcher.ask(reader, request, { explain: options.explain }),
  );
  show(options, result, render);
}

function render(result: AskResult): string {
  const { status, possible, explanation, note_kinds } = result;
  // A person judges the quotes without being told to.
  const notes = result.notes.filter((_, at) => note_kinds?.[at] !== "assistant");
  const hasQuotes = status === "answered" || possible?.length;
  const verdict = status === "answered" ? "" : `Status: ${status}\n\n`;
  const text = hasQuotes ? verdict + renderAnswer({ ...result, notes }) : renderAsk(result);
  return explanation ? `${text}\n\n${renderExplanation(explanation)}` : text;
}
