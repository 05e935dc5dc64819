import { Hono } from "hono";
import type { Config } from "../config/config.js";
import { onBehalfOf } from "../mcp/caller.js";
import { TOOLS } from "../mcp/server.js";
import { matchingWords } from "../service/marks.js";
import type { SearchResult } from "../service/search/results.js";
import { baseUrl } from "./auth.js";
import { type Env, refuse } from "./context.js";
import { jsonBody } from "./limits.js";

/** What the web page calls: the same tools as MCP, and the operator's views. */
export function apiRoutes(config: Config): Hono<Env> {
  const routes = new Hono<Env>();

  for (const tool of TOOLS) {
    routes.post(`/api/tools/${tool.name}`, async (context) => {
      const { caller } = context.var;
      const input = (await jsonBody(context)) as Record<string, string>;
      const result = (await onBehalfOf(caller, tool.name, input, (searcher, call) =>
        tool.run(searcher, caller.reader, input, call),
      )) as Partial<SearchResult>;
      const texts = result.passages?.map(({ text }) => text);
      const marks = texts && matchingWords(input.query ?? input.question ?? "", texts);
      return context.json({ ...result, marks });
    });
  }

  routes.get("/api/status", async (context) => {
    const { caller } = context.var;
    const status = await onBehalfOf(caller, "status", {}, (searcher) =>
      searcher.status(caller.reader),
    );
    return context.json({
      ...status,
      user: caller.reader.name ?? null,
      operator: caller.reader.operator ?? false,
      writes_answers: config.answer !== undefined,
      mcp: { url: new URL("mcp", baseUrl(config, context)).href, oidc: Boolean(config.http.oidc) },
    });
  });

  routes.get("/api/gaps", async (context) => {
    const { caller } = context.var;
    if (!caller.reader.operator) return refuse(context, 403, "Gaps are for operators.");
    return context.json(
      await onBehalfOf(caller, "gaps", {}, (searcher) => searcher.gaps(caller.reader)),
    );
  });

  return routes;
}
