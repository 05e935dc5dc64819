import { posix, resolve } from "node:path";
import type { FolderRule, Place } from "../../src/core/connector.js";
import { asUrl, locate } from "../../src/kit/git/addresses.js";
import { realFolder } from "../../src/system/paths.js";
import type { Options } from "./options.js";

export function folderRules({ folders }: Options): FolderRule[] {
  return Object.entries(folders).map(([pattern, readers]) => ({ pattern, readers }));
}

/** A repository is the same over HTTPS and SSH, and its branches mostly hold the same pages. */
export function place({ path = ".", remote, include }: Options, baseDir: string): Place {
  if (!remote) return { root: realFolder(resolve(baseDir, path)), include };
  const { hostname, pathname } = asUrl(locate(remote, baseDir));
  const repository = `git:${hostname}${pathname.replace(/(\.git)?\/*$/, "")}`;
  return { root: repository + posix.normalize(`/${path}/`), include };
}
