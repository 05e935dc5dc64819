import type { Context } from "hono";
import { z } from "zod";
import type { Env } from "./context.js";

const requestId = z.union([z.string(), z.number()]);
const call = z.object({ method: z.literal("tools/call"), id: requestId });
const cancellation = z.object({
  method: z.literal("notifications/cancelled"),
  params: z.object({ requestId }),
});

/**
 * Before revision 2026-07-28, an MCP client cancels a call in a request of its own. Each request
 * gets a new MCP server here, so the two have to be matched outside it.
 */
export class Cancellations {
  readonly #calls = new Map<AbortController, string>();

  /** Notes a call or acts on a cancellation. The signal aborts if this message is cancelled. */
  follow(context: Context<Env>, message: unknown): AbortSignal {
    const controller = new AbortController();
    const called = call.safeParse(message).data;
    if (called) {
      this.#calls.set(controller, keyOf(context, called.id));
      context.env.outgoing.once("close", () => this.#calls.delete(controller));
    }
    const cancelled = cancellation.safeParse(message).data;
    if (cancelled) {
      const key = keyOf(context, cancelled.params.requestId);
      const matches = [...this.#calls].filter(([, known]) => known === key);
      // Two clients that look alike may use the same id, and the wrong one must not lose its answer.
      if (matches.length === 1) matches[0]?.[0].abort();
    }
    return controller.signal;
  }
}

function keyOf({ req }: Context<Env>, id: string | number): string {
  return JSON.stringify([req.header("authorization"), req.header("user-agent"), id]);
}
