import { SignInError } from "../../auth/claims.js";
import { type SsoSettings, ssoSettings } from "../../auth/sso/settings.js";
import type { Config } from "../../config/config.js";
import type { Check, Remarks } from "./check.js";

export async function signInChecks(config: Config): Promise<Check[]> {
  const { oidc } = config.http;
  if (!oidc) return [];
  const settings = ssoSettings(config);
  if (settings) return [["sign-in", (remarks) => checkClient(config, settings, remarks)]];
  const { OidcProvider } = await import("../../auth/provider-tokens.js");
  return [["sign-in", async () => (await new OidcProvider(oidc).discover()).issuer]];
}

async function checkClient(
  config: Config,
  settings: SsoSettings,
  remarks: Remarks,
): Promise<string> {
  const { CompanyProvider } = await import("../../auth/sso/company-provider.js");
  const { checkTls } = await import("../../http/exposure.js");
  const base = config.http.publicUrl?.replace(/\/$/, "") ?? "http://127.0.0.1:PORT";
  remarks.note(`The provider must list ${base}/auth/callback as a redirect address.`);
  checkTls(config);
  const provider = new CompanyProvider(settings);
  remarks.note(`The scopes asked for are ${(await provider.scopes()).join(", ")}.`);
  // A provider that accepts the id and the secret goes on to refuse the made-up token.
  await provider.refresh("kb-doctor").catch((error) => {
    if (!(error instanceof SignInError)) throw error;
  });
  return settings.issuer;
}
