import { z } from "zod";
import { searchRequest } from "../service/search/requests.js";
import { CAUTION, defineTool, type Tool } from "./tool.js";

// ChatGPT takes a server as company knowledge only if it has these two tools, in these shapes, and
// each result repeated as JSON text: https://platform.openai.com/docs/mcp

const PASSAGES = 20;
const MOST_RESULTS = 10;

const page = { id: z.string(), title: z.string(), url: z.string() };

const search = defineTool({
  name: "search",
  title: "Search for documents",
  description: "Finds documents in the team's wikis, best first. Pass an id to fetch for the text.",
  namesSources: true,
  input: z.object({ query: searchRequest.shape.query }),
  output: z.object({ results: z.array(z.object(page)) }),
  async run(searcher, reader, { query }, call) {
    const { passages } = await searcher.search(reader, { query, limit: PASSAGES }, call);
    const results = passages
      .filter((one, at) => passages.findIndex(({ document }) => document === one.document) === at)
      .map(({ document, title, url }) => ({ id: document, title, url }));
    return { results: results.slice(0, MOST_RESULTS) };
  },
  render: (result) => JSON.stringify(result),
});

const fetch = defineTool({
  name: "fetch",
  title: "Fetch a document",
  description: `Returns the whole text of a document. ${CAUTION}`,
  input: z.object({ id: z.string().describe("The id of a search result.") }),
  output: z.object({ ...page, text: z.string(), metadata: z.record(z.string(), z.string()) }),
  async run(searcher, reader, { id }) {
    const whole = await searcher.wholeDocument(reader, id);
    const { document, title, text, url, updated_at, author, path, outdated } = whole;
    const metadata: Record<string, string> = { updated_at, path: path.join(" > ") };
    if (author) metadata.author = author;
    if (outdated) metadata.outdated = "true";
    return { id: document, title, text, url, metadata };
  },
  render: (result) => JSON.stringify(result),
});

export const CHATGPT_TOOLS: Tool[] = [search, fetch];
