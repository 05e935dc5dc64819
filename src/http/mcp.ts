import { createMcpHandler } from "@modelcontextprotocol/server";
import type { Handler } from "hono";
import type { Logger } from "pino";
import type { Config } from "../config/config.js";
import type { Caller } from "../mcp/caller.js";
import { createServer } from "../mcp/server.js";
import type { Cancellations } from "./cancellations.js";
import type { Env } from "./context.js";

/** `/mcp`, with a new MCP server for each request. */
export function mcpHandler(
  config: Config,
  cancellations: Cancellations,
  { log, stopping }: { log: Logger; stopping: AbortSignal },
): Handler<Env> {
  const mcp = createMcpHandler(
    ({ authInfo }) => createServer(authInfo?.extra?.caller as Caller, config),
    {
      onerror: (error) => log.debug({ err: error }, "An MCP request was refused"),
    },
  );
  return async (context) => {
    const { raw } = context.req;
    // A body that is not JSON gets its error from the MCP handler.
    const message = await raw
      .clone()
      .json()
      .catch(() => undefined);
    const signal = AbortSignal.any([raw.signal, cancellations.follow(context, message)]);
    const caller = { ...context.var.caller, signal };
    // A subscription never ends by itself, and a stop would wait for it.
    const isListening =
      (message as { method?: string } | undefined)?.method === "subscriptions/listen";
    const { url, method, headers } = raw;
    const request = isListening
      ? new Request(url, {
          method,
          headers,
          body: JSON.stringify(message),
          signal: AbortSignal.any([raw.signal, stopping]),
        })
      : raw;
    return mcp.fetch(request, {
      authInfo: { token: "", clientId: "", scopes: [], extra: { caller } },
    });
  };
}
