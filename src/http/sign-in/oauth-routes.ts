import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Handler, Hono } from "hono";
import type Provider from "oidc-provider";
import { resourceAt, SCOPE } from "../../auth/sso/authorization-server.js";
import type { Env } from "../context.js";

/** What MCP clients call. oidc-provider answers on Node's own response, and limits bodies itself. */
export function oauthRoutes(server: Provider, base: URL): Hono<Env> {
  const serve = server.callback();
  const forward: Handler<Env> = async ({ env: { incoming, outgoing } }) => {
    // It builds its addresses from these, and they must be the public ones whatever a proxy sends.
    incoming.headers["x-forwarded-proto"] = base.protocol.slice(0, -1);
    incoming.headers["x-forwarded-host"] = base.host;
    Object.assign(incoming, { baseUrl: base.pathname.slice(0, -1) });
    await serve(incoming, outgoing);
    const { headers } = RESPONSE_ALREADY_SENT;
    return new Response(null, { status: outgoing.statusCode, headers });
  };

  const routes = new Hono<Env>();
  routes.get("/.well-known/oauth-protected-resource/*", (context) =>
    context.json({
      resource: resourceAt(base),
      resource_name: "kb-mcp",
      authorization_servers: [server.issuer],
      scopes_supported: [SCOPE],
      bearer_methods_supported: ["header"],
    }),
  );
  routes.get("/.well-known/oauth-authorization-server", forward);
  routes.get("/.well-known/openid-configuration", forward);
  routes.on("GET", ["/oauth/authorize", "/oauth/authorize/:uid", "/oauth/jwks"], forward);
  routes.on("POST", ["/oauth/register", "/oauth/token", "/oauth/revoke"], forward);
  return routes;
}
