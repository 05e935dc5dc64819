import type { FolderRule } from "../core/connector.js";
import { fingerprint } from "../core/hash.js";
import type { Source } from "./types.js";

/** Every request asks for them, and their globs are slow to compile. */
const compiled = new WeakMap<Source, FolderRule[]>();

export function folderRulesOf(source: Source): FolderRule[] {
  const rules = compiled.get(source) ?? source.definition.folderRules?.(source.options) ?? [];
  compiled.set(source, rules);
  return rules;
}

/** Changes whenever a rule does. Absent if there are none. */
export function folderRulesId(source: Source): string | undefined {
  const rules = folderRulesOf(source).map(({ pattern, readers }) => [pattern, readers]);
  return rules.length > 0 ? fingerprint(JSON.stringify(rules)) : undefined;
}
