import { renderSearch } from "../service/search/render.js";
import { searchRequest } from "../service/search/requests.js";
import { searchResult } from "../service/search/results.js";
import { defineTool } from "./tool.js";

export const searchKnowledge = defineTool({
  name: "search_knowledge",
  title: "Search the knowledge base",
  description: [
    "Finds passages in the team's wikis and docs, best first, each verbatim and with a link.",
    "It matches by meaning and by exact words, so give a question, keywords, an identifier or an",
    "error message as it is: there is no query syntax. Use it to explore a topic or to find where",
    "something is mentioned. For one specific question, ask_knowledge also says whether there is an",
    'answer. Example: {"query": "ERR_CONN_42 during deploy", "limit": 5}',
  ].join(" "),
  input: searchRequest,
  output: searchResult,
  run: (searcher, reader, input, call) => searcher.search(reader, input, call),
  render: renderSearch,
});
