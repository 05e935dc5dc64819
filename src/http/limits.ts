import { setImmediate as breathe } from "node:timers/promises";
import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import PQueue from "p-queue";
import { RateLimiterMemory, RateLimiterRes } from "rate-limiter-flexible";
import { UsageError } from "../core/errors.js";
import { type Env, refuse } from "./context.js";

export const MAX_BODY_BYTES = 256 * 1024;
export const MAX_WEBHOOK_BYTES = 2 * 1024 * 1024;

export function limitBody(maxSize: number): MiddlewareHandler {
  const onError = (context: Context): Response => {
    // The rest of the body is left unread, so the connection cannot carry another request.
    context.header("connection", "close");
    return refuse(context, 413, `The body is over the limit of ${maxSize / 1024} KB.`);
  };
  return bodyLimit({ maxSize, onError });
}

export function jsonBody(context: Context): Promise<unknown> {
  return context.req.json().catch(() => {
    throw new UsageError("The body is not JSON.");
  });
}

export function limitRate(requestsPerMinute: number): MiddlewareHandler<Env> {
  return limitRateBy(requestsPerMinute, "person", (context) => context.var.identity.subject);
}

/** A request whose key is null is not counted. */
export function limitRateBy(
  requestsPerMinute: number,
  unit: "person" | "address",
  keyOf: (context: Context<Env>) => string | null,
): MiddlewareHandler<Env> {
  const limiter = new RateLimiterMemory({ points: requestsPerMinute, duration: 60 });
  return async (context, next) => {
    const key = keyOf(context);
    try {
      if (key !== null) await limiter.consume(key);
    } catch (refusal) {
      if (!(refusal instanceof RateLimiterRes)) throw refusal;
      const message = `The limit is ${requestsPerMinute} requests a minute for each ${unit}.`;
      return refuse(context, 429, message, Math.ceil(refusal.msBeforeNext / 1000) || 1);
    }
    return next();
  };
}

/** Starts one request for each turn of the event loop, so that a burst does not hold up /healthz. */
export function pace(): MiddlewareHandler {
  const turns = new PQueue({ concurrency: 1 });
  return async (_, next) => {
    await turns.add(() => breathe());
    return next();
  };
}
