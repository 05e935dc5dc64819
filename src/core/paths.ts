import { join } from "node:path";
import envPaths from "env-paths";

/** A path in the user's cache folder. */
export function cachePath(...parts: string[]): string {
  return join(envPaths("kb-mcp", { suffix: "" }).cache, ...parts);
}
