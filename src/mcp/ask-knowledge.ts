import { renderAsk } from "../service/search/render.js";
import { askRequest } from "../service/search/requests.js";
import { askResult } from "../service/search/results.js";
import { CAUTION, defineTool } from "./tool.js";

export const askKnowledge = defineTool({
  name: "ask_knowledge",
  title: "Ask the knowledge base",
  description: [
    "Start here for any question about this organisation. Returns long verbatim passages of the best",
    "pages: write your answer from them and link their urls. `answer` is only the key excerpt, and",
    "`status` a guess: with not_found the passages may still answer, and if they do not, say so.",
    "If a passage `continues`, read_document has the rest.",
    CAUTION,
  ].join(" "),
  namesSources: true,
  input: askRequest,
  output: askResult,
  run: (searcher, reader, input, call) => searcher.ask(reader, input, call),
  render: renderAsk,
});
