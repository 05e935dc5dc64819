import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Logger } from "pino";
import type { Reader } from "../core/access.js";
import type { Note } from "../core/results.js";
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

export interface Identity {
  reader: Reader;
  /** For the audit log and the rate limit. Null on a server without authentication. */
  subject: string | null;
  /** What the person should know about their own sign-in. */
  notes?: Note[];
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
