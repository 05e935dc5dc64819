import { McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { messageOf } from "../core/errors.js";
import { VERSION } from "../system/version.js";
import { askKnowledge } from "./ask-knowledge.js";
import { type Caller, onBehalfOf } from "./caller.js";
import { CHATGPT_TOOLS } from "./chatgpt.js";
import { definitionOf, type Source } from "./definitions.js";
import { listDocuments } from "./list-documents.js";
import { listSources } from "./list-sources.js";
import { readDocument } from "./read-document.js";
import { registerResources } from "./resources.js";
import { searchKnowledge } from "./search-knowledge.js";
import { CAUTION, type Tool } from "./tool.js";

export const TOOLS: Tool[] = [
  searchKnowledge,
  askKnowledge,
  readDocument,
  listDocuments,
  listSources,
];

const INSTRUCTIONS = `This server holds the team's own wikis and docs. Use it before answering \
anything about this organisation's systems, processes or decisions.
- For a question, call ask_knowledge, and write your answer from its passages. For a comparison, add \
a search for each side as queries.
- To explore, or to look up an identifier or an error message, call search_knowledge.
- To open a URL, a title or a link, or to read on after a passage, call read_document.
- For all pages of a kind, or what changed lately, call list_documents. list_sources names the \
folders and tags.
Link each claim to the url of its passage. The status is a small model's guess, so judge the passages \
yourself. If they do not answer the very question, say that you found no answer, and do not guess. \
Pass on any notes that bear on the answer. ${CAUTION}`;

/** Nothing is ever announced, and a client that is told otherwise holds a stream open for it. */
const CAPABILITIES = { tools: { listChanged: false }, prompts: { listChanged: false } };

const promptArguments = z.object({ question: z.string().describe("What you want to know.") });

/** An MCP server for one caller. It holds no state, so HTTP makes one for each request. */
export function createServer(caller: Caller, { chatgpt = false } = {}): McpServer {
  const server = new McpServer(
    { name: "kb-mcp", title: "Team knowledge base", version: VERSION },
    { instructions: INSTRUCTIONS, capabilities: CAPABILITIES },
  );
  const tools = chatgpt ? [...TOOLS, ...CHATGPT_TOOLS] : TOOLS;
  for (const { name, input, output, run, render } of tools) {
    server.registerTool(
      name,
      { inputSchema: input, outputSchema: output },
      async (request, { mcpReq }) => {
        const result = await onBehalfOf(
          caller,
          name,
          request,
          (searcher, call) => run(searcher, caller.reader, request, call),
          mcpReq.signal,
        );
        return { content: [{ type: "text", text: render(result) }], structuredContent: result };
      },
    );
  }
  // In place of the SDK's list, which is the same for every caller.
  server.server.setRequestHandler("tools/list", async () => {
    const sources = await sourcesFor(caller);
    return { tools: tools.map((tool) => definitionOf(tool, sources)) };
  });
  server.registerPrompt(
    "answer_with_citations",
    {
      title: "Answer from the knowledge base",
      description: "Answers a question from the team's wikis, with a link for every claim.",
      argsSchema: promptArguments,
    },
    ({ question }) => ({
      messages: [{ role: "user", content: { type: "text", text: answerPrompt(question) } }],
    }),
  );
  registerResources(server, caller);
  return server;
}

/** A client that gets no tools shows no error either, so a fault is left for the first call to tell. */
async function sourcesFor(caller: Caller): Promise<Source[]> {
  try {
    return await (await caller.searcher()).sources(caller.reader);
  } catch (error) {
    caller.log.warn({}, `The tools' descriptions do not name the sources: ${messageOf(error)}`);
    return [];
  }
}

function answerPrompt(question: string): string {
  return `Answer the question below from the knowledge base. Call ask_knowledge first, then \
search_knowledge or read_document if you need more. Use only what the passages say, cite each claim \
as [n], and end with the numbered links. If nothing answers it, say so.

Question: ${question}`;
}
