import { renderSearch } from "../service/search/render.js";
import { searchRequest } from "../service/search/requests.js";
import { searchResult } from "../service/search/results.js";
import { CAUTION, defineTool } from "./tool.js";

export const searchKnowledge = defineTool({
  name: "search_knowledge",
  title: "Search the knowledge base",
  description: [
    "Finds short passages across many pages, best first, by meaning and by exact words. Use it to",
    "explore, or to find an identifier or error message. There is no query syntax.",
    CAUTION,
  ].join(" "),
  namesSources: true,
  input: searchRequest,
  output: searchResult,
  run: (searcher, reader, input, call) => searcher.search(reader, input, call),
  render: renderSearch,
});
