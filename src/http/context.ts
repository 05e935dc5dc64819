import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Logger } from "pino";
import type { Identity } from "../auth/identify.js";
import type { Caller } from "../mcp/caller.js";

export interface Env {
  Bindings: HttpBindings;
  Variables: {
    requestId: string;
    log: Logger;
    /** These are set once the request is authenticated. */
    identity: Identity;
    caller: Caller;
  };
}

export function refuse(
  context: Context,
  status: ContentfulStatusCode,
  error: string,
  retryAfterSeconds?: number,
): Response {
  if (retryAfterSeconds) context.header("retry-after", `${retryAfterSeconds}`);
  return context.json({ error }, status);
}
