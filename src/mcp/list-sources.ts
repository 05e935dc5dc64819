import { z } from "zod";
import { renderSources } from "../service/render.js";
import { sourcesResult } from "../service/results.js";
import { defineTool } from "./tool.js";

export const listSources = defineTool({
  name: "list_sources",
  title: "List the sources",
  description: [
    "Lists the wikis and folders that can be searched, with the number of documents that you may",
    "read in each and when it was last synced. Use it to get names for the sources filter.",
    "Example: {}",
  ].join(" "),
  input: z.object({}),
  output: sourcesResult,
  run: (searcher, reader) => searcher.listSources(reader),
  render: renderSources,
});
