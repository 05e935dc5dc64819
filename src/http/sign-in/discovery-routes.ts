import { Hono } from "hono";
import { hasAuthentication } from "../../auth/identify.js";
import type { Providers } from "../../auth/providers.js";
import type { Config } from "../../config/config.js";
import { baseUrl } from "../auth.js";
import type { Env } from "../context.js";

/** Tells the web page and MCP clients how to sign in. Single sign-on publishes its own metadata. */
export function signInRoutes(config: Config, { provider, sso }: Providers): Hono<Env> {
  const routes = new Hono<Env>();
  routes.get("/api/sign-in", (context) =>
    context.json({ required: hasAuthentication(config), ...(sso && { session: true }) }),
  );
  if (!provider || sso) return routes;

  const { issuer, scopes = ["openid", "email"] } = provider.settings;
  routes.get("/.well-known/oauth-protected-resource/*", (context) =>
    context.json({
      resource: new URL("mcp", baseUrl(config, context)).href,
      resource_name: "kb-mcp",
      authorization_servers: [issuer],
      scopes_supported: scopes,
      bearer_methods_supported: ["header"],
    }),
  );
  return routes;
}
