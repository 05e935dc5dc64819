import { createMcpHandler } from "@modelcontextprotocol/server";
import { type Context, Hono, type MiddlewareHandler } from "hono";
import { requestId } from "hono/request-id";
import type { Logger } from "pino";
import type { Config } from "../config/config.js";
import type { Reader } from "../core/access.js";
import { BusyError, NotFoundError, UsageError, WebhookError } from "../core/errors.js";
import type { Caller } from "../mcp/caller.js";
import { createServer } from "../mcp/server.js";
import type { Searcher } from "../service/searcher.js";
import { apiRoutes } from "./api.js";
import { auditLog } from "./audit.js";
import { authenticate } from "./auth.js";
import { type Env, refuse } from "./context.js";
import {
  limitBody,
  limitRate,
  MAX_BODY_BYTES,
  MAX_WEBHOOK_BYTES,
  pace,
  Workload,
} from "./limits.js";
import { Metrics } from "./metrics.js";
import { allowIps, checkHostAndOrigin } from "./network.js";
import { OidcProvider } from "./oidc.js";
import { pageRoutes, securityHeaders } from "./page.js";
import { signInRoutes } from "./sign-in.js";
import { webhookHandler } from "./webhooks.js";

export interface AppOptions {
  config: Config;
  searcher: Searcher;
  log: Logger;
  host: string;
  /** Who every caller is, on a server without authentication. */
  local: Reader;
  readOnly: boolean;
}

/** A route is open to whoever passes the checks that are added before it. */
export async function createApp(options: AppOptions): Promise<Hono<Env>> {
  const { config, searcher, log } = options;
  const workload = new Workload(config.http);
  const metrics = new Metrics(() => workload.inProgress);
  const provider = config.http.oidc && new OidcProvider(config.http.oidc);
  const app = new Hono<Env>();
  app.onError(toRefusal);
  app.notFound((context) => refuse(context, 404, "There is nothing at this address."));

  app.get("/healthz", (context) => context.json({ status: "ok" }));
  app.use(requestId(), logRequests(log, metrics), securityHeaders, allowIps(config.http));

  // A delivery proves itself by its signature, under whatever name the source knows this server.
  const onWebhook = options.readOnly
    ? (context: Context) =>
        refuse(context, 405, "This is a read-only replica. Send it to the writer.")
    : await webhookHandler(config, log);
  app.post("/webhooks/:source", limitBody(MAX_WEBHOOK_BYTES), onWebhook);

  app.use(checkHostAndOrigin(config.http, options.host), limitBody(MAX_BODY_BYTES));
  app.route("/", pageRoutes());
  app.route("/", signInRoutes(config, provider));

  const guards = [
    authenticate(config, options.local, provider),
    limitRate(config.http),
    actAsCaller(options, workload, metrics),
  ];
  for (const path of ["/mcp", "/api/*", "/metrics"]) app.use(path, ...guards);
  app.get("/metrics", async (context) =>
    metrics.response(await searcher.status(context.var.caller.reader)),
  );

  app.use(pace(), workload.shed);
  const mcp = createMcpHandler(({ authInfo }) => createServer(authInfo?.extra?.caller as Caller), {
    onerror: (error) => log.debug({ err: error }, "An MCP request was refused"),
  });
  app.all("/mcp", (context) => {
    const authInfo = { token: "", clientId: "", scopes: [], extra: { caller: context.var.caller } };
    return mcp.fetch(context.req.raw, { authInfo });
  });
  app.route("/", apiRoutes(config));
  return app;
}

function logRequests(log: Logger, metrics: Metrics): MiddlewareHandler<Env> {
  return async (context, next) => {
    const started = performance.now();
    context.set("log", log.child({ requestId: context.var.requestId }));
    await next();
    const { method, path } = context.req;
    const { status, headers } = context.res;
    if (!headers.has("cache-control")) context.header("cache-control", "no-store");
    const route = /^\/(mcp|api|webhooks|metrics)(\/|$)/.exec(path)?.[1] ?? "page";
    metrics.requests.inc({ route, status });
    const ms = Math.round(performance.now() - started);
    context.var.log.info(
      { method, path, status, ms, user: context.var.identity?.subject },
      "request",
    );
  };
}

function actAsCaller(
  { config, searcher }: AppOptions,
  workload: Workload,
  metrics: Metrics,
): MiddlewareHandler<Env> {
  const audit = auditLog(config.http.auditLog);
  return (context, next) => {
    const { identity, log, requestId: id } = context.var;
    context.set("caller", {
      reader: identity.reader,
      searcher: async () => searcher,
      log,
      isRemote: true,
      limit: (work) => workload.run(work),
      onUse: (use) => {
        audit(id, identity.subject ?? identity.reader.name ?? null, use);
        metrics.uses.observe({ tool: use.tool, outcome: use.outcome }, use.seconds);
      },
    });
    return next();
  };
}

function toRefusal(error: Error, context: Context<Env>): Response {
  if (error instanceof WebhookError) return refuse(context, error.status, error.message);
  if (error instanceof UsageError) return refuse(context, 400, error.message);
  if (error instanceof NotFoundError) return refuse(context, 404, error.message);
  if (error instanceof BusyError) return refuse(context, 503, error.message, 1);
  context.var.log.error({ err: error }, "The request failed");
  return refuse(context, 500, `The request failed. Its id in the log is ${context.var.requestId}.`);
}
