import type { Config } from "../../config/config.js";
import type { OidcSettings } from "../../config/oidc-schema.js";

export type SsoSettings = OidcSettings & { clientId: string; clientSecret: string };

/** Undefined unless kb.yaml has kb-mcp sign people in itself, which a client secret stands for. */
export function ssoSettings({ http: { oidc } }: Config): SsoSettings | undefined {
  const { clientId, clientSecret } = oidc ?? {};
  return oidc && clientId && clientSecret ? { ...oidc, clientId, clientSecret } : undefined;
}
