import { createHash, timingSafeEqual } from "node:crypto";
import {
  bearerAuthChallengeResponse,
  getOAuthProtectedResourceMetadataUrl,
  OAuthError,
  OAuthErrorCode,
} from "@modelcontextprotocol/server";
import type { Context, MiddlewareHandler } from "hono";
import { type Config, readerNamed } from "../config/config.js";
import type { Reader } from "../core/access.js";
import { messageOf } from "../core/errors.js";
import { type Env, type Identity, refuse } from "./context.js";
import type { OidcProvider } from "./oidc.js";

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

/** With no authentication configured, every caller is `local`. Otherwise a token is required. */
export function authenticate(
  config: Config,
  local: Reader,
  provider: OidcProvider | undefined,
): MiddlewareHandler<Env> {
  const digests = Object.entries(config.users).flatMap(([name, { token }]) => {
    if (!token) return [];
    const isHash = token.startsWith("sha256:");
    return { name, digest: isHash ? Buffer.from(token.slice(7), "hex") : digest(token) };
  });

  /** The identity, or why there is none. */
  async function identify(token: string | undefined): Promise<Identity | string> {
    if (!token) return "Send Authorization: Bearer and a token.";
    const given = digest(token);
    // All are compared, so that the time taken does not tell which one matched.
    const [user] = digests.filter((known) => timingSafeEqual(known.digest, given));
    if (user) return { reader: readerNamed(config, user.name), subject: user.name };
    if (!provider || token.split(".").length !== 3) return "The token is not known.";

    const claims = await provider.verify(token);
    if (typeof claims === "string") return `The token is not valid: ${claims}.`;
    const { emailClaim, groupsClaim } = provider.settings;
    const name = claims[emailClaim];
    if (typeof name !== "string" || name === "") return `The token has no ${emailClaim} claim.`;
    if (`${claims.email_verified}` === "false") return "The token's email is not verified.";
    const groups = [claims[groupsClaim]].flat().filter((group) => typeof group === "string");
    const reader = readerNamed(config, name, groups);
    return { reader, subject: reader.name ?? name };
  }

  return async (context, next) => {
    if (!hasAuthentication(config)) {
      context.set("identity", { reader: local, subject: null });
      return next();
    }
    const token = /^Bearer +(\S+)$/i.exec(context.req.header("authorization") ?? "")?.[1];
    let identity: Identity | string;
    try {
      identity = await identify(token);
    } catch (error) {
      context.var.log.error(messageOf(error));
      return refuse(context, 503, "The sign-in provider cannot be reached. Try again shortly.", 5);
    }
    if (typeof identity !== "string") {
      context.set("identity", identity);
      return next();
    }
    const resource = new URL("mcp", baseUrl(config, context));
    const reason = new OAuthError(OAuthErrorCode.InvalidToken, identity.replaceAll('"', "'"));
    return bearerAuthChallengeResponse(reason, {
      resourceMetadataUrl: provider && getOAuthProtectedResourceMetadataUrl(resource),
    });
  };
}
