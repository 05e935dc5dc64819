import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

/** Where GitHub's REST API is, for a web address. */
export function usualApi(host: string): string {
  const { hostname } = new URL(host);
  const hostedByGitHub = hostname === "github.com" || hostname.endsWith(".ghe.com");
  return hostedByGitHub ? `https://api.${hostname}` : `${host}/api/v3`;
}

/** Git's short form for SSH, `user@host:path`. One letter before the colon is a Windows drive. */
const SCP_FORM = /^((?:[\w.-]+@)?\w[\w.-]+):(?!\/\/)\/?(.*)$/;

/** A git URL as it is, or a path made absolute. */
export function locate(remote: string, baseDir: string): string {
  return remote.includes("://") || SCP_FORM.test(remote) ? remote : resolve(baseDir, remote);
}

export function asUrl(remote: string): URL {
  if (SCP_FORM.test(remote)) return new URL(remote.replace(SCP_FORM, "ssh://$1/$2"));
  return remote.includes("://") ? new URL(remote) : pathToFileURL(remote);
}

export function withoutSlash(address: string): string {
  return address.replace(/\/+$/, "");
}
