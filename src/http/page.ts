import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, extname, join } from "node:path";
import { Hono } from "hono";
import { etag } from "hono/etag";
import { secureHeaders } from "hono/secure-headers";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
};

/** No inline code, no other host, and no way for a string to become markup. */
export const securityHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'"],
    connectSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'self'"],
    frameAncestors: ["'none'"],
    requireTrustedTypesFor: ["'script'"],
  },
  // That is for whoever ends TLS to decide.
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
});

/** The page's own files. They hold no data, so they need no sign-in. */
export function pageRoutes(): Hono {
  const { resolve } = createRequire(import.meta.url);
  const folder = join(dirname(resolve("kb-mcp/package.json")), "web");
  const parser = join(
    dirname(resolve("markdown-it/package.json")),
    "dist/browser/markdown-it.esm.min.mjs",
  );
  const files = new Map(readdirSync(folder).map((name) => [name, join(folder, name)]));
  files.set("markdown-it.js", parser);

  const routes = new Hono();
  for (const [name, path] of files) {
    const content = readFileSync(path, "utf8");
    const headers = { "content-type": TYPES[extname(name)] ?? "", "cache-control": "no-cache" };
    const route = name === "index.html" ? "/" : `/assets/${name}`;
    routes.get(route, etag(), (context) => context.body(content, 200, headers));
  }
  return routes;
}
