import type { Config } from "../../config/config.js";
import type { Check } from "./check.js";

export async function signInChecks(config: Config): Promise<Check[]> {
  const { oidc } = config.http;
  if (!oidc) return [];
  const { OidcProvider } = await import("../../http/oidc.js");
  return [["sign-in", async () => (await new OidcProvider(oidc).discover()).issuer]];
}
