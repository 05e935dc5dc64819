import { z } from "zod";
import { renderSources } from "../service/render.js";
import { sourcesResult } from "../service/results.js";
import { defineTool } from "./tool.js";

export const listSources = defineTool({
  name: "list_sources",
  title: "List the sources",
  description: "Lists the sources with their folders and tags, for use in filters.",
  input: z.object({}),
  output: sourcesResult,
  run: (searcher, reader) => searcher.listSources(reader),
  render: renderSources,
});
