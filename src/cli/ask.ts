import { renderAnswer, renderAsk } from "../service/search/render.js";
import { withSearcher } from "./open.js";
import { type FilterOptions, filtersOf } from "./options.js";
import { show } from "./terminal.js";

export async function run(options: FilterOptions, words: string[]): Promise<void> {
  const request = { question: words.join(" "), ...filtersOf(options) };
  const result = await withSearcher(options, (searcher, reader) => searcher.ask(reader, request));
  show(options, result, result.status === "answered" ? renderAnswer : renderAsk);
}
