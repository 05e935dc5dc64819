import { renderAsk } from "../service/search/render.js";
import { askRequest } from "../service/search/requests.js";
import { askResult } from "../service/search/results.js";
import { defineTool } from "./tool.js";

export const askKnowledge = defineTool({
  name: "ask_knowledge",
  title: "Ask the knowledge base",
  description: [
    "Answers one question from the team's wikis and docs. It returns the sentences or steps that",
    "answer, each cited as [n] with a link, and the passages around them for you to write from.",
    'With status "not_found", `possible` may hold quotes that the server is unsure of. Judge them',
    "yourself: answer from one that plainly answers, and otherwise say that there is no answer.",
    'Example: {"question": "How do I roll back a deploy?"}',
  ].join(" "),
  input: askRequest,
  output: askResult,
  run: (searcher, reader, input, call) => searcher.ask(reader, input, call),
  render: renderAsk,
});
