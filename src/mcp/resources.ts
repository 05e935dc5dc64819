import { type McpServer, ProtocolError, ResourceNotFoundError } from "@modelcontextprotocol/server";
import { NotFoundError } from "../core/errors.js";
import { type Caller, onBehalfOf } from "./caller.js";

const PREFIX = "kb://document/";
const TEMPLATE = `${PREFIX}{document}`;
const MARKDOWN = "text/markdown";
const LEAST_PAGE_SIZE = 200;
/** The official client gives up after 64 pages. */
const MOST_PAGES = 50;
const MOST_COMPLETIONS = 100;
const INVALID_PARAMS = -32602;

/** Registered on the low-level server, because the SDK's resource helper cannot page a list. */
export function registerResources({ server }: McpServer, caller: Caller): void {
  server.registerCapabilities({ resources: {}, completions: {} });

  server.setRequestHandler("resources/templates/list", () => ({
    resourceTemplates: [
      {
        name: "document",
        uriTemplate: TEMPLATE,
        description: "A document of the knowledge base, by the name that a search gives.",
        mimeType: MARKDOWN,
      },
    ],
  }));

  server.setRequestHandler("resources/list", async ({ params }) => {
    const after = params?.cursor ?? "";
    let size = LEAST_PAGE_SIZE;
    const page = await onBehalfOf(caller, "resources/list", {}, async (searcher) => {
      const all = await searcher.catalogue(caller.reader);
      size = Math.max(size, Math.ceil(all.length / MOST_PAGES));
      return all.filter(({ document }) => document > after).slice(0, size);
    });
    return {
      resources: page.map(({ document, title }) => ({
        uri: PREFIX + encodeURIComponent(document),
        name: document,
        title,
        mimeType: MARKDOWN,
      })),
      nextCursor: page.length === size ? page.at(-1)?.document : undefined,
    };
  });

  server.setRequestHandler("resources/read", async ({ params: { uri } }) => {
    const document = documentAt(uri);
    const { text } = await onBehalfOf(caller, "resources/read", { document }, (searcher) =>
      searcher.wholeDocument(caller.reader, document),
    ).catch((error) => {
      throw error instanceof NotFoundError ? new ResourceNotFoundError(uri) : error;
    });
    return { contents: [{ uri, mimeType: MARKDOWN, text }] };
  });

  server.setRequestHandler("completion/complete", async ({ params: { ref, argument } }) => {
    if (ref.type !== "ref/resource" || ref.uri !== TEMPLATE) return { completion: { values: [] } };
    const typed = argument.value.toLowerCase();
    const found = await onBehalfOf(
      caller,
      "completion/complete",
      { query: typed },
      async (searcher) => {
        const all = await searcher.catalogue(caller.reader);
        return all
          .filter(({ document, title }) => `${document}\n${title}`.toLowerCase().includes(typed))
          .slice(0, MOST_COMPLETIONS);
      },
    );
    const values = found.map(({ document }) => document);
    return { completion: { values, hasMore: values.length === MOST_COMPLETIONS } };
  });
}

function documentAt(uri: string): string {
  if (!uri.startsWith(PREFIX)) throw new ResourceNotFoundError(uri);
  try {
    return decodeURIComponent(uri.slice(PREFIX.length));
  } catch {
    throw new ProtocolError(INVALID_PARAMS, "The URI is malformed. Percent-encode the name.");
  }
}
