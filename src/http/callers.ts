import type { MiddlewareHandler } from "hono";
import type { Searcher } from "../service/searcher.js";
import type { Audit } from "./audit.js";
import type { Env } from "./context.js";
import type { Metrics } from "./metrics.js";
import type { Limits, Workload } from "./workload.js";

interface Services {
  searcher(): Searcher;
  workload: Workload;
  metrics: Metrics;
  audit: Audit;
  limits: Limits & { auditQuestions: boolean };
}

/** Turns an authenticated request into the caller that the tools work for. */
export function actAsCaller(services: Services): MiddlewareHandler<Env> {
  const { searcher, workload, metrics, audit, limits } = services;
  return (context, next) => {
    const { identity, log, requestId } = context.var;
    context.set("caller", {
      reader: identity.reader,
      searcher: async () => searcher(),
      log,
      notes: identity.notes,
      isRemote: true,
      signal: context.req.raw.signal,
      limit: (tool, work, signal) => workload.run(tool, work, signal, limits),
      onUse: (use) => {
        const query = limits.auditQuestions ? use.query : undefined;
        audit(requestId, identity.subject ?? identity.reader.name ?? null, { ...use, query });
        metrics.uses.observe({ tool: use.tool, outcome: use.outcome }, use.seconds);
      },
    });
    return next();
  };
}
