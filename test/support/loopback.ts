import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { type HttpBindings, serve } from "@hono/node-server";

type Handler = (request: Request, bindings: HttpBindings) => Response | Promise<Response>;

/** Serves a fetch handler on a free loopback port. */
export async function listen(handler: Handler) {
  const server = serve({
    fetch: handler as any,
    hostname: "127.0.0.1",
    port: 0,
    overrideGlobalObjects: false,
  }) as Server;
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** For a server that has to know its port before it starts. */
export async function freePort() {
  const server = await listen(() => new Response());
  await server.close();
  return Number(new URL(server.url).port);
}
