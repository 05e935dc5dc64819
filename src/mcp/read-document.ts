import { renderRead } from "../service/render.js";
import { readRequest } from "../service/requests.js";
import { readResult } from "../service/results.js";
import { defineTool } from "./tool.js";

export const readDocument = defineTool({
  name: "read_document",
  title: "Read a document",
  description: [
    "Returns a document as Markdown, with its date, author, properties, links and backlinks. Name it",
    "by a `document`, URL, path or title, or by a link as a page writes it. An #anchor or `section`",
    "gives that section alone. A long document comes in parts, with an outline: ask for a section, or",
    "call again with next_line as from_line.",
    'Example: {"document": "handbook:ops/deploy.md", "section": "Rolling back"}',
  ].join(" "),
  input: readRequest,
  output: readResult,
  run: (searcher, reader, input) => searcher.read(reader, input),
  render: renderRead,
});
