import { type LookupAddress, lookup as resolveName } from "node:dns";
import type { LookupFunction } from "node:net";
import { promisify } from "node:util";
import ipaddr from "ipaddr.js";
import { EnvHttpProxyAgent, fetch, type RequestInit } from "undici";
import { KbError } from "../../core/errors.js";

/** Of all IPv6 addresses, only these are given out for the internet. */
const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

export function isPublicAddress(text: string): boolean {
  const address = ipaddr.process(text);
  return address.range() === "unicast" && (address.kind() === "ipv4" || address.match(GLOBAL_IPV6));
}

/** Fails for a name that has any address outside the public internet. */
export const lookupPublic: LookupFunction = (host, options, done) => {
  resolveName(host, { ...options, all: true }, (error, found: LookupAddress[] = []) => {
    const [first] = found;
    if (error || !first) done(error, "");
    else if (!found.every(({ address }) => isPublicAddress(address))) {
      done(new KbError(`${host} is not a public address`), "");
    } else if (options.all) done(null, found);
    else done(null, first.address, first.family);
  });
};

let dispatcher: EnvHttpProxyAgent | undefined;

/**
 * Fetches an address that a stranger has named, so it must not reach into the company's network.
 * The host is checked first, since a number or a proxied name is not looked up on connecting, and
 * again on connecting, since a name may change its address in between.
 */
export async function fetchPublic(address: string, request: RequestInit = {}): Promise<Response> {
  const url = new URL(address);
  if (url.protocol !== "https:") throw new KbError(`${url.host} is not an https address`);
  await promisify(lookupPublic)(url.hostname.replace(/^\[|\]$/g, ""), {});
  dispatcher ??= new EnvHttpProxyAgent({ connect: { lookup: lookupPublic } });
  return fetch(url, { ...request, redirect: "manual", dispatcher }) as unknown as Promise<Response>;
}
