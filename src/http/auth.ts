import { createHash, timingSafeEqual } from "node:crypto";
import {
  bearerAuthChallengeResponse,
  getOAuthProtectedResourceMetadataUrl,
  OAuthError,
  OAuthErrorCode,
} from "@modelcontextprotocol/server";
import type { Context, MiddlewareHandler } from "hono";
import { LRUCache } from "lru-cache";
import { type Config, readerNamed } from "../config/config.js";
import type { Reader } from "../core/access.js";
import { messageOf } from "../core/errors.js";
import { type Claims, personOf, SignInError } from "../auth/claims.js";
import { type Env, type Identity, refuse } from "./context.js";
import type { Providers } from "../auth/providers.js";

const HOUR_MS = 3_600_000;

export function hasAuthentication({ users, http, wasProtected = false }: Config): boolean {
  return (
    wasProtected ||
    http.oidc !== undefined ||
    Object.values(users).some(({ token }) => token !== undefined)
  );
}

/** The address that the caller used, or the stated one behind a proxy. It ends with a slash. */
export function baseUrl({ http }: Config, context: Context): URL {
  return new URL(http.publicUrl?.replace(/\/?$/, "/") ?? new URL("/", context.req.url));
}

function digest(token: string): Buffer {
  return createHash("sha256").update(token).digest();
}

/** With no authentication configured, every caller is `local`. Otherwise they must sign in. */
export function authenticate(
  config: Config,
  local: Reader,
  providers: Providers,
): MiddlewareHandler<Env> {
  const digests = Object.entries(config.users).flatMap(([name, { token }]) => {
    if (!token) return [];
    const isHash = token.startsWith("sha256:");
    return { name, digest: isHash ? Buffer.from(token.slice(7), "hex") : digest(token) };
  });
  const warned = new LRUCache<string, true>({ max: 10_000, ttl: HOUR_MS });

  async function identify(context: Context<Env>): Promise<Identity> {
    const token = /^Bearer +(\S+)$/i.exec(context.req.header("authorization") ?? "")?.[1];
    const given = digest(token ?? "");
    // All are compared, so that the time taken does not tell which one matched.
    const [user] = digests.filter((known) => timingSafeEqual(known.digest, given));
    if (token && user) return { reader: readerNamed(config, user.name), subject: user.name };

    const claims = await claimsOf(context, token, providers);
    if (!claims || !config.http.oidc) {
      throw new SignInError(
        token ? "The token is not known." : "Send Authorization: Bearer and a token.",
      );
    }
    const { name, groups, limits } = personOf(claims, config.http.oidc);
    const reader = readerNamed(config, name, groups);
    const subject = reader.name ?? name;
    if (limits.length > 0 && !warned.has(subject)) {
      context.var.log.warn({ user: subject }, limits.join(" "));
      warned.set(subject, true);
    }
    return { reader, subject, notes: limits.map((text) => ({ kind: "reader", text })) };
  }

  return async (context, next) => {
    try {
      const isOpen = !hasAuthentication(config);
      context.set("identity", isOpen ? { reader: local, subject: null } : await identify(context));
    } catch (error) {
      if (error instanceof SignInError) {
        const reason = new OAuthError(
          OAuthErrorCode.InvalidToken,
          error.message.replaceAll('"', "'"),
        );
        const resourceMetadataUrl = metadataUrl(baseUrl(config, context), providers);
        return bearerAuthChallengeResponse(reason, { resourceMetadataUrl });
      }
      context.var.log.error(messageOf(error));
      return refuse(context, 503, "The sign-in provider cannot be reached. Try again shortly.", 5);
    }
    return next();
  };
}

async function claimsOf(
  context: Context,
  token: string | undefined,
  { provider, sso }: Providers,
): Promise<Claims | undefined> {
  if (token === undefined) {
    // The cookie is for the web page alone.
    return context.req.path.startsWith("/api/") ? sso?.claimsOfSession(context) : undefined;
  }
  if (sso) return sso.claimsOfToken(token);
  return token.split(".").length === 3 ? provider?.verify(token) : undefined;
}

/** Where a refused MCP client learns how to sign in. */
function metadataUrl(base: URL, { provider, sso }: Providers): string | undefined {
  if (sso) return new URL(".well-known/oauth-protected-resource/mcp", base).href;
  return provider && getOAuthProtectedResourceMetadataUrl(new URL("mcp", base));
}
