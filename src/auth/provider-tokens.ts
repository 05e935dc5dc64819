import { createRemoteJWKSet, customFetch, errors, type JWTPayload, jwtVerify } from "jose";
import type { OidcSettings } from "../config/oidc-schema.js";
import { KbError, messageOf } from "../core/errors.js";
import { proxiedFetch } from "../system/http.js";
import { SignInError } from "./claims.js";

interface Discovery {
  issuer: string;
  jwks_uri: string;
}

const TIMEOUT_MS = 5000;
const CLOCK_TOLERANCE_SECONDS = 5;
/** These say that the provider is at fault, not the token. */
const OUTAGES = ["ERR_JOSE_GENERIC", "ERR_JWKS_TIMEOUT", "ERR_JWKS_INVALID"];

/** A provider whose own access tokens are accepted. Its outage stops no start. */
export class OidcProvider {
  readonly settings: OidcSettings;
  #discovery: Promise<Discovery> | undefined;
  #keys: ReturnType<typeof createRemoteJWKSet> | undefined;

  constructor(settings: OidcSettings) {
    this.settings = settings;
  }

  discover(): Promise<Discovery> {
    this.#discovery ??= this.#fetchDiscovery().catch((error) => {
      this.#discovery = undefined;
      throw new KbError(
        `Cannot reach the OIDC provider: ${messageOf(error)} Check http.oidc.issuer.`,
      );
    });
    return this.#discovery;
  }

  /** The claims of an access token. Throws `SignInError` unless the fault is the provider's. */
  async verify(token: string): Promise<JWTPayload> {
    const { issuer, audience, jwksUrl } = this.settings;
    const url = new URL(jwksUrl ?? (await this.discover()).jwks_uri);
    this.#keys ??= createRemoteJWKSet(url, {
      timeoutDuration: TIMEOUT_MS,
      [customFetch]: (address, { signal }) => proxiedFetch(address, { signal, redirect: "manual" }),
    });
    try {
      const { payload } = await jwtVerify(token, this.#keys, {
        issuer,
        audience,
        requiredClaims: ["exp", "sub"],
        clockTolerance: CLOCK_TOLERANCE_SECONDS,
      });
      return payload;
    } catch (error) {
      if (error instanceof errors.JOSEError && !OUTAGES.includes(error.code)) {
        throw new SignInError(`The token is not valid: ${error.message}.`);
      }
      throw new KbError(`Cannot fetch the OIDC provider's keys: ${messageOf(error)}`);
    }
  }

  async #fetchDiscovery(): Promise<Discovery> {
    const { issuer } = this.settings;
    const url = `${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`;
    const response = await proxiedFetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!response.ok) throw new KbError(`${url} answered ${response.status}.`);
    const discovery = (await response.json()) as Discovery;
    if (discovery.issuer !== issuer) throw new KbError(`it calls itself ${discovery.issuer}.`);
    return discovery;
  }
}
