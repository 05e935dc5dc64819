import { posix } from "node:path";
import { asUrl, locate, usualApi, withoutSlash } from "../../src/kit/git/addresses.js";
import type { GitHubRepository } from "../../src/kit/git/credentials.js";
import { encodePath } from "./addresses.js";
import type { Options } from "./options.js";

export interface RemoteAddresses {
  /** A git URL or an absolute path. */
  remote: string;
  /** In the repository, with its last slash. Empty for the top. */
  folder: string;
  /** Where the host shows the folder's files. */
  web: string;
  /** Set if the remote is reached over HTTP, and has the form of a repository on GitHub. */
  repository?: GitHubRepository;
}

export function remoteAddresses(options: Options, baseDir: string): RemoteAddresses {
  const { path = ".", branch = "HEAD", apiUrl } = options;
  const remote = locate(options.remote ?? "", baseDir);
  const folder = posix.normalize(`/${path}/`).slice(1);
  const url = asUrl(remote);
  if (url.protocol === "file:") {
    return { remote, folder, web: `${withoutSlash(url.href)}/${encodePath(folder)}` };
  }
  const isHttp = /^https?:$/.test(url.protocol);
  const host = isHttp ? url.origin : `https://${url.hostname}`;
  const repo = withoutSlash(url.pathname.slice(1)).replace(/\.git$/, "");
  const web = `${host}/${repo}/${fileView(url.hostname)}/${encodePath(`${branch}/${folder}`)}`;
  if (!isHttp || repo.split("/").length !== 2) return { remote, folder, web };
  return {
    remote,
    folder,
    web,
    repository: { apiUrl: withoutSlash(apiUrl ?? usualApi(host)), repo },
  };
}

function fileView(hostname: string): string {
  if (hostname === "bitbucket.org") return "src";
  return hostname.includes("gitlab") ? "-/blob" : "blob";
}
