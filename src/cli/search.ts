import { renderExplanation } from "../service/search/explain.js";
import { renderSearch } from "../service/search/render.js";
import { withSearcher } from "./open.js";
import { type FilterOptions, filtersOf } from "./options.js";
import { show } from "./terminal.js";

export async function run(
  options: FilterOptions & { limit?: number; explain?: boolean },
  words: string[],
): Promise<void> {
  const request = { query: words.join(" "), limit: options.limit, ...filtersOf(options) };
  const result = await withSearcher({ ...options, uses: ["embedding"] }, (searcher, reader) =>
    searcher.search(reader, request, { explain: options.explain }),
  );
  const explained = result.explanation ? `\n\n${renderExplanation(result.explanation)}` : "";
  show(options, result, () => renderSearch(result) + explained);
}
