import { z } from "zod";
import { renderSources } from "../service/render.js";
import { sourcesResult } from "../service/results.js";
import { defineTool } from "./tool.js";

export const listSources = defineTool({
  name: "list_sources",
  title: "List the sources",
  description: [
    "Lists the wikis that can be searched: what each holds, its top folders and commonest tags, and",
    "when it was last synced. Use it to get values for the sources, under and tags filters.",
    "Example: {}",
  ].join(" "),
  input: z.object({}),
  output: sourcesResult,
  run: (searcher, reader) => searcher.listSources(reader),
  render: renderSources,
});
