import type { FolderRule } from "../../src/core/connector.js";
import { globMatcher } from "./globs.js";
import type { Options } from "./options.js";

export function folderRules({ folders }: Options): FolderRule[] {
  return Object.entries(folders).map(([pattern, readers]) => ({
    pattern,
    readers,
    matches: globMatcher(pattern),
  }));
}
