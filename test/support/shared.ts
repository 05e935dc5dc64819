import { existsSync } from "node:fs";
import { join, resolve } from "node:path";

const root = resolve(process.env.KB_SHARED_DIR ?? join(import.meta.dirname, "../../../shared"));

/** Public data lives outside the project. Tests that read it use `skipIf(!hasShared)`. */
export const hasShared = existsSync(root);

export function shared(...parts: string[]) {
  return join(root, ...parts);
}
