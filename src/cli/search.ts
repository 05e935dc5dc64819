import { renderExplanation } from "../service/search/explain.js";
import { renderSearch } from "../service/search/render.js";
import { withSearcher } from "./open.js";
import { argumentsOf, type SearchOptions } from "./options.js";
import { show } from "./terminal.js";

export async function run(
  options: SearchOptions & { limit?: number },
  words: string[],
): Promise<void> {
  const request = { query: words.join(" "), limit: options.limit, ...argumentsOf(options) };
  const result = await withSearcher({ ...options, uses: ["embedding"] }, (searcher, reader) =>
    searcher.search(reader, request, { explain: options.explain }),
  );
  const explained = result.explanation ? `\n\n${renderExplanation(result.explanation)}` : "";
  show(options, result, () => renderSearch(result) + explained);
}
