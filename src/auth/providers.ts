import { join } from "node:path";
import type { Config } from "../config/config.js";
import type { OidcSettings } from "../config/oidc-schema.js";
import type { Logger } from "../core/log.js";
import { OidcProvider } from "./provider-tokens.js";
import { reusing } from "../system/reuse.js";
import { ssoSettings } from "./sso/settings.js";
import type { SingleSignOn } from "./sso/single-sign-on.js";

/** The two ways to use an OpenID Connect provider. A server has at most one. */
export interface Providers {
  provider?: OidcProvider;
  sso?: SingleSignOn;
}

/** `url` is where the server listens. */
export function providerFactory(log: Logger): (config: Config, url: string) => Promise<Providers> {
  const providerOf = reusing((settings: OidcSettings) => new OidcProvider(settings));
  return async (config, url) => {
    const { oidc, publicUrl = url } = config.http;
    const settings = ssoSettings(config);
    if (!settings) return { provider: oidc && providerOf(oidc) };
    // A server that does not use the OAuth libraries does not load them.
    const { SingleSignOn } = await import("./sso/single-sign-on.js");
    const base = new URL(publicUrl.replace(/\/?$/, "/"));
    const folder = settings.sessionDir ?? join(config.workDir, "sign-in");
    return { sso: new SingleSignOn({ settings, base, folder }, log) };
  };
}
