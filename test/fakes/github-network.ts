import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request, type Server } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { type AddressInfo, connect, type Socket } from "node:net";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";

/** An environment without the machine's own proxy and certificate settings. */
export function plainEnvironment(): NodeJS.ProcessEnv {
  const setting = /_proxy$|^NODE_EXTRA_CA_CERTS$|^GIT_SSL_/i;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !setting.test(name)));
}

/** Serves HTTPS on loopback, with a certificate that only the file `authority` vouches for. */
export async function listenPrivately(
  folder: string,
  handler: (request: Request) => Response | Promise<Response>,
) {
  const [key, authority] = [join(folder, "key.pem"), join(folder, "authority.pem")];
  const certificate = "req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1";
  const names = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"];
  const files = ["-keyout", key, "-out", authority];
  execFileSync("openssl", [...certificate.split(" "), ...names, ...files], { stdio: "pipe" });
  const server = createTlsServer(
    { key: readFileSync(key), cert: readFileSync(authority) },
    getRequestListener(handler, { overrideGlobalObjects: false }),
  );
  return { ...(await start(server, "https")), authority };
}

/** A company's proxy in front of one loopback server. As is usual, it tunnels only HTTPS. */
export async function listenAsProxy(target: string) {
  const { host, port, protocol } = new URL(target);
  const seen: string[] = [];
  const server = createServer((incoming, outgoing) => {
    const { method, headers, url = "" } = incoming;
    if (!url.startsWith(`${target}/`)) return void outgoing.writeHead(403).end();
    seen.push(`${method} ${url}`);
    const forwarded = request(url, { method, headers }, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers));
    });
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  });
  server.on("connect", (incoming, client: Socket) => {
    client.on("error", () => client.destroy());
    if (incoming.url !== host || protocol !== "https:") {
      return void client.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    }
    seen.push(`CONNECT ${host}`);
    const upstream = connect(Number(port), "127.0.0.1", () => {
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client.pipe(upstream).pipe(client);
    });
    upstream.on("error", () => client.destroy());
    client.on("close", () => upstream.destroy());
  });
  return { ...(await start(server, "http")), seen };
}

async function start(server: Server, scheme: string) {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `${scheme}://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
