import { asUrl, locate, usualApi, withoutSlash } from "../../src/kit/git/addresses.js";
import type { GitHubRepository } from "../../src/kit/git/credentials.js";
import type { Options } from "./options.js";

export interface Addresses {
  /** A git URL or an absolute path. */
  remote: string;
  /** A page's URL is this, a slash and the page's name. */
  pages: string;
  /** Absent if the options name none. */
  repository?: GitHubRepository;
  /** Whether git talks to the repository's own host. A mirror elsewhere does not get the token. */
  direct: boolean;
}

export function addressesOf(options: Options, baseDir: string): Addresses {
  if (options.repo === undefined) return ofRemote(options, baseDir);

  const host = withoutSlash(options.url ?? "https://github.com");
  const remote = locate(options.remote ?? `${host}/${options.repo}.wiki.git`, baseDir);
  const direct = asUrl(remote).origin === new URL(host).origin;
  return { remote, direct, ...ofRepository(host, options.repo, options.apiUrl) };
}

function ofRemote(options: Options, baseDir: string): Addresses {
  const remote = locate(options.remote ?? "", baseDir);
  const url = asUrl(remote);
  const direct = /^https?:$/.test(url.protocol);
  if (url.protocol === "file:") {
    return { remote, direct, pages: withoutSlash(url.href) };
  }
  const host = withoutSlash(options.url ?? (direct ? url.origin : `https://${url.hostname}`));
  const path = withoutSlash(url.pathname).replace(/\.git$/, "");
  const repo = /^\/([^/]+\/[^/]+)\.wiki$/.exec(path)?.[1];
  if (!repo) return { remote, direct, pages: `${host}${path}` };
  return { remote, direct, ...ofRepository(host, repo, options.apiUrl) };
}

function ofRepository(
  host: string,
  repo: string,
  apiUrl = usualApi(host),
): Pick<Addresses, "pages" | "repository"> {
  return { pages: `${host}/${repo}/wiki`, repository: { apiUrl: withoutSlash(apiUrl), repo } };
}
