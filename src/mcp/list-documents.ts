import { renderList } from "../service/render.js";
import { listRequest } from "../service/requests.js";
import { listResult } from "../service/results.js";
import { defineTool } from "./tool.js";

export const listDocuments = defineTool({
  name: "list_documents",
  title: "List documents",
  description:
    "Lists pages by folder, tag, title or date. Use it for all of a kind, or what changed.",
  input: listRequest,
  output: listResult,
  run: (searcher, reader, input, call) => searcher.list(reader, input, call),
  render: renderList,
});
