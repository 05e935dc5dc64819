import type { Config, Source } from "../../config/config.js";
import { canonicalAccess, isWithin, type Principal } from "../../core/access.js";
import type { Restriction, StoredEntry } from "../../store/rows.js";

/** Inherited permissions are the last word. A folder has none of its own. */
export function hasOwnPermissions({ readers, place }: Source): boolean {
  return readers === "inherit" && !place;
}

/** What kb.yaml and front matter say of a page's readers. Inherited permissions are left out. */
export function restrictionsOf(config: Config, entry: StoredEntry): Restriction[] {
  const { id, rule, access, hold } = entry;
  const source = config.sources.find(({ name }) => name === rule.source);
  if (rule.inherited && !source?.place) return [];
  const named: Restriction[] = [
    ...(Array.isArray(source?.readers) ? [{ source: rule.source, readers: source.readers }] : []),
    ...(source?.folders.matching(id) ?? []).map((folder) => ({ source: rule.source, ...folder })),
    ...(hold?.rules ?? []),
  ];
  // A page that waits to be deleted is shown to nobody, which says nothing of its text.
  const isForNobody = access.some((level) => level.length === 0);
  const own = rule.access.filter(
    (level) => (level.length > 0 || isForNobody) && !named.some((one) => isFor(one, level)),
  );
  return [...named, ...own.map((readers) => ({ readers }))].filter(
    ({ readers }) => !readers?.includes("everyone"),
  );
}

/** Those of the restrictions that would narrow the entry's readers, as kb.yaml has them now. */
export function narrowing(
  config: Config,
  restrictions: Restriction[],
  { rule }: StoredEntry,
): Restriction[] {
  const standing = restrictions
    .flatMap((restriction) => current(config, restriction) ?? [])
    .filter(({ readers = [] }) => !isWithin(rule.access, readers));
  return [...new Map(standing.map((one) => [JSON.stringify(one), one])).values()];
}

export function isFor({ readers }: Restriction, level: Principal[]): boolean {
  const spelling = (names: Principal[]): string => JSON.stringify(canonicalAccess([names]));
  return readers !== undefined && spelling(readers) === spelling(level);
}

/** Undefined once kb.yaml has dropped the rule. */
function current(config: Config, restriction: Restriction): Restriction | undefined {
  const { pattern, readers, isGuess } = restriction;
  const source = config.sources.find(({ name }) => name === restriction.source);
  if (!source) return readers && restriction;
  if (pattern === undefined) {
    return Array.isArray(source.readers)
      ? { ...restriction, readers: source.readers }
      : restriction;
  }
  // A key that follows a renamed folder is the same rule, and must not release the folder's copies.
  const rule =
    source.folders.all.find((one) => one.pattern === pattern) ??
    source.folders.all.find((one) => !isGuess && isFor(restriction, one.readers));
  return rule && { ...restriction, ...rule };
}
