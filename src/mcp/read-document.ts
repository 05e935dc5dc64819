import { renderRead } from "../service/render.js";
import { readRequest } from "../service/requests.js";
import { readResult } from "../service/results.js";
import { defineTool } from "./tool.js";

export const readDocument = defineTool({
  name: "read_document",
  title: "Read a document",
  description: [
    "Returns a document, or some of its lines, as Markdown. Use it to read around a passage that a",
    "search found. A long document comes in parts: call again with next_line as from_line.",
    'Example: {"document": "handbook:ops/deploy.md", "from_line": 30, "to_line": 80}',
  ].join(" "),
  input: readRequest,
  output: readResult,
  run: (searcher, reader, input) => searcher.read(reader, input),
  render: renderRead,
});
