import { renderRead } from "../service/render.js";
import { readRequest } from "../service/requests.js";
import { readResult } from "../service/results.js";
import { CAUTION, defineTool } from "./tool.js";

export const readDocument = defineTool({
  name: "read_document",
  title: "Read a document",
  description: [
    "Returns a page or one section as Markdown. To go on after a passage or a cut result, give the",
    "next line as from_line.",
    CAUTION,
  ].join(" "),
  input: readRequest,
  output: readResult,
  run: (searcher, reader, input, call) => searcher.read(reader, input, call),
  render: renderRead,
});
