import { renderList } from "../service/render.js";
import { listRequest } from "../service/requests.js";
import { listResult } from "../service/results.js";
import { defineTool } from "./tool.js";

export const listDocuments = defineTool({
  name: "list_documents",
  title: "List documents",
  description: [
    "Lists documents by folder, parent page, tag, title or date, with a total. Use it, not a search,",
    'for "all the runbooks" or "what changed this week".',
    'Example: {"under": "handbook:ops/", "updated_after": "2026-01-24", "sort": "updated"}',
  ].join(" "),
  input: listRequest,
  output: listResult,
  run: (searcher, reader, input) => searcher.list(reader, input),
  render: renderList,
});
