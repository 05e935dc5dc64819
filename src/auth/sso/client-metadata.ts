import { type ClientMetadata, errors } from "oidc-provider";
import { isLoopback } from "../../system/addresses.js";

const MOST_CHARACTERS = 8192;
const GRANT_TYPES = ["authorization_code", "refresh_token"];

/**
 * Fits what a client says of itself to this server, as RFC 7591 allows. Clients ask for scopes and
 * grants that are meant for other servers, and would otherwise be refused.
 */
export function fitClientMetadata(metadata: ClientMetadata): void {
  if (JSON.stringify(metadata).length > MOST_CHARACTERS) {
    throw new errors.InvalidClientMetadata(`the metadata is over ${MOST_CHARACTERS} characters`);
  }
  delete metadata.scope;
  delete metadata.id_token_signed_response_alg;
  if (Array.isArray(metadata.grant_types)) {
    metadata.grant_types = metadata.grant_types.filter((type) => GRANT_TYPES.includes(type));
  }
  for (const uri of [metadata.redirect_uris ?? []].flat()) {
    const url = URL.canParse(uri) ? new URL(uri) : undefined;
    if (url?.protocol === "http:" && !isLoopback(url.hostname)) {
      throw new errors.InvalidClientMetadata("redirect_uris must use https, except on localhost");
    }
    // Only a native client may have a scheme of its own, or choose its loopback port at each start.
    if (url && url.protocol !== "https:") metadata.application_type = "native";
  }
}
