import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import envPaths from "env-paths";

/** A path in the user's cache folder. */
export function cachePath(...parts: string[]): string {
  return join(envPaths("kb-mcp", { suffix: "" }).cache, ...parts);
}

/** One spelling of a folder, which need not exist: links resolved, and a slash after each name. */
export function realFolder(path: string): string {
  if (!existsSync(path) && dirname(path) !== path) {
    return `${realFolder(dirname(path))}${basename(path)}/`;
  }
  const real = existsSync(path) ? realpathSync.native(path) : path;
  return join(real, sep).replaceAll(sep, "/");
}
