import { Hono } from "hono";
import { z } from "zod";
import type { Config } from "../../config/config.js";
import { parseRequest } from "../../core/requests.js";
import { baseUrl, hasAuthentication } from "../auth.js";
import { type Env, refuse } from "../context.js";
import { jsonBody } from "../limits.js";
import type { Providers } from "../../auth/providers.js";

const redemption = z.object({ code: z.string(), code_verifier: z.string() });

/** What a caller needs before it has a token: MCP clients' metadata, and the web page's sign-in. */
export function signInRoutes(config: Config, { provider, sso }: Providers): Hono<Env> {
  const routes = new Hono<Env>();
  routes.get("/api/sign-in", (context) =>
    context.json({
      required: hasAuthentication(config),
      provider: provider?.settings.clientId !== undefined,
      ...(sso && { session: true }),
    }),
  );
  if (!provider) return routes;

  const { issuer, audience = "", scopes = ["openid", "email"], clientId } = provider.settings;
  routes.get("/.well-known/oauth-protected-resource/*", (context) =>
    context.json({
      resource: new URL("mcp", baseUrl(config, context)).href,
      resource_name: "kb-mcp",
      authorization_servers: [issuer],
      scopes_supported: scopes,
      bearer_methods_supported: ["header"],
    }),
  );
  if (!clientId) return routes;

  const client = (base: URL): Record<string, string> => ({
    client_id: clientId,
    redirect_uri: base.href,
    // A resource indicator must be a web address. Other audiences are set at the provider.
    ...(/^https?:/.test(audience) ? { resource: audience } : {}),
  });
  routes.get("/api/sign-in/start", async (context) => {
    const { state = "", code_challenge = "" } = context.req.query();
    const url = new URL((await provider.discover()).authorization_endpoint);
    const fields = {
      ...client(baseUrl(config, context)),
      response_type: "code",
      scope: scopes.join(" "),
      code_challenge_method: "S256",
      code_challenge,
      state,
    };
    for (const [name, value] of Object.entries(fields)) url.searchParams.set(name, value);
    return context.redirect(url.href);
  });
  routes.post("/api/sign-in/finish", async (context) => {
    const grant = parseRequest(redemption, await jsonBody(context));
    const reply = await provider.redeem({ ...client(baseUrl(config, context)), ...grant });
    if (reply.access_token) return context.json({ token: reply.access_token });
    const reason = reply.error_description ?? reply.error;
    return refuse(context, 401, `The provider refused the sign-in: ${reason}`);
  });
  return routes;
}
