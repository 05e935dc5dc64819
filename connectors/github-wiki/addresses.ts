import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Options } from "./options.js";

export interface Addresses {
  /** A git URL or an absolute path. */
  remote: string;
  /** The token, if the remote is entitled to it. */
  remoteToken?: string;
  /** A page's URL is this, a slash and the page's name. */
  pages: string;
  /** The repository in the REST API. Absent if the options name none. */
  api?: string;
  /** Whether git talks to the repository's own host, so that the API can explain its failures. */
  direct: boolean;
}

export function addressesOf(options: Options, baseDir: string): Addresses {
  if (options.repo === undefined) return ofRemote(options, baseDir);

  const host = withoutSlash(options.url ?? "https://github.com");
  const remote = locate(options.remote ?? `${host}/${options.repo}.wiki.git`, baseDir);
  const direct = asUrl(remote).origin === new URL(host).origin;
  // The token is GitHub's, so a mirror on another host does not get it.
  const remoteToken = direct ? options.token : undefined;
  return { remote, remoteToken, direct, ...ofRepository(host, options.repo, options.apiUrl) };
}

function ofRemote(options: Options, baseDir: string): Addresses {
  const remote = locate(options.remote ?? "", baseDir);
  const url = asUrl(remote);
  const direct = /^https?:$/.test(url.protocol);
  const remoteToken = direct ? options.token : undefined;
  if (url.protocol === "file:") {
    return { remote, direct, pages: withoutSlash(url.href) };
  }
  const host = withoutSlash(options.url ?? (direct ? url.origin : `https://${url.hostname}`));
  const path = withoutSlash(url.pathname).replace(/\.git$/, "");
  const repo = /^\/([^/]+\/[^/]+)\.wiki$/.exec(path)?.[1];
  if (!repo) return { remote, remoteToken, direct, pages: `${host}${path}` };
  return { remote, remoteToken, direct, ...ofRepository(host, repo, options.apiUrl) };
}

function ofRepository(
  host: string,
  repo: string,
  apiUrl = usualApi(host),
): Pick<Addresses, "pages" | "api"> {
  return { pages: `${host}/${repo}/wiki`, api: `${withoutSlash(apiUrl)}/repos/${repo}` };
}

function usualApi(host: string): string {
  const { hostname } = new URL(host);
  const hostedByGitHub = hostname === "github.com" || hostname.endsWith(".ghe.com");
  return hostedByGitHub ? `https://api.${hostname}` : `${host}/api/v3`;
}

/** Git's short form for SSH, `user@host:path`. One letter before the colon is a Windows drive. */
const SCP_FORM = /^((?:[\w.-]+@)?\w[\w.-]+):(?!\/\/)\/?(.*)$/;

function locate(remote: string, baseDir: string): string {
  return remote.includes("://") || SCP_FORM.test(remote) ? remote : resolve(baseDir, remote);
}

function asUrl(remote: string): URL {
  if (SCP_FORM.test(remote)) return new URL(remote.replace(SCP_FORM, "ssh://$1/$2"));
  return remote.includes("://") ? new URL(remote) : pathToFileURL(remote);
}

function withoutSlash(address: string): string {
  return address.replace(/\/+$/, "");
}
