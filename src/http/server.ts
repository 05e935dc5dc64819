import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import { codeOf, KbError, messageOf, UsageError } from "../core/errors.js";
import { type AppOptions, createApp } from "./app.js";
import { hasAuthentication } from "./auth.js";
import { inUrl, isLoopback } from "./network.js";

export interface HttpServer {
  url: string;
  /** Takes no new requests, and lets those in progress end. */
  close(): Promise<void>;
}

const GRACE_MS = 10_000;

export async function serveHttp(options: AppOptions & { port: number }): Promise<HttpServer> {
  const { config, host, port } = options;
  checkExposure(options);
  const app = await createApp(options);
  const server = serve({
    fetch: app.fetch,
    hostname: host,
    port,
    overrideGlobalObjects: false,
    serverOptions: {
      requestTimeout: Math.ceil(config.http.timeoutSeconds * 1000),
      connectionsCheckingInterval: 1000,
      // Longer than a proxy's, so that it never sends on a connection that is being closed.
      keepAliveTimeout: 75_000,
    },
  }) as Server;
  await once(server, "listening").catch((error) => {
    const cause = codeOf(error) === "EADDRINUSE" ? "it is in use" : messageOf(error);
    throw new KbError(`Cannot listen on ${inUrl(host)}:${port}: ${cause}. Choose another address.`);
  });

  return {
    url: `http://${inUrl(host)}:${(server.address() as AddressInfo).port}`,
    async close(): Promise<void> {
      const sweep = setInterval(() => server.closeIdleConnections(), 50);
      const deadline = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await new Promise((resolve) => server.close(resolve));
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}

function checkExposure({ config, host, local }: AppOptions): void {
  const unstated = config.sources.filter(({ readers }) => !readers).map(({ name }) => name);
  if (unstated.length > 0) {
    throw new UsageError(
      `Every source must state its readers before it is served over HTTP, and ${unstated.join(", ")} ` +
        "does not. Add readers: everyone, inherit, or a list, in kb.yaml.",
    );
  }
  if (!hasAuthentication(config) && !isLoopback(host)) {
    throw new UsageError(
      `Without authentication the server listens on loopback only, not on ${host}. ` +
        "Give users a token, or set http.oidc, in kb.yaml.",
    );
  }
  const { publicUrl, allowedHosts, trustedProxies } = config.http;
  const names = publicUrl ? [new URL(publicUrl).hostname, ...allowedHosts] : allowedHosts;
  if (!hasAuthentication(config) && (!names.every(isLoopback) || trustedProxies.length > 0)) {
    throw new UsageError(
      "kb.yaml sets the server up behind a proxy, and has no authentication. Give users a token, " +
        "or set http.oidc, or remove http.publicUrl, allowedHosts and trustedProxies.",
    );
  }
  if (hasAuthentication(config) && local.name !== undefined) {
    throw new UsageError("--as has no meaning where callers sign in. Leave it out.");
  }
}
