import { type Access, canonicalAccess, NOBODY } from "../core/access.js";
import type { Rule } from "../core/passage.js";
import type { StoredEntry } from "../store/rows.js";

/** The rule with further levels to pass. */
export function narrowed(rule: Rule, levels: Access): Rule {
  return { ...rule, access: canonicalAccess([...rule.access, ...levels]) };
}

/** The stored entry, for only those readers whom the other entry admits too. */
export function tightened(stored: StoredEntry, other: StoredEntry): StoredEntry {
  const rule = narrowed(stored.rule, other.rule.access);
  return rule.access.length > stored.rule.access.length ? { ...stored, rule } : stored;
}

/** The entry, for nobody. */
export function closed(entry: StoredEntry): StoredEntry {
  return { ...entry, access: NOBODY, rule: { ...entry.rule, access: NOBODY } };
}

/** The entry, shown to nobody for now. What its source said of it stays on record. */
export function hidden(entry: StoredEntry): StoredEntry {
  return { ...entry, rule: narrowed(entry.rule, NOBODY) };
}

/** Notes the ancestors that not all of the entry's readers may read, so that their titles are guarded. */
export function withAncestorRules(
  entry: StoredEntry,
  entryOf: (id: string) => StoredEntry | undefined,
): StoredEntry {
  const stricter = (entry.ancestors ?? []).flatMap((id) => {
    const ancestor = entryOf(id);
    return ancestor && tightened(entry, ancestor) !== entry ? [[id, ancestor.rule]] : [];
  });
  return stricter.length > 0 ? { ...entry, ancestorRules: Object.fromEntries(stricter) } : entry;
}

/** Whether two entries agree on who reads the document and on what it lies under. */
export function samePlace(a: StoredEntry, b: StoredEntry): boolean {
  const sorted = ({ access }: StoredEntry): Access => access.map((level) => level.toSorted());
  return (
    a.rule.source === b.rule.source &&
    a.rule.inherited === b.rule.inherited &&
    sameLevels(a.rule.access, b.rule.access) &&
    (sameLevels(a.access, b.access) || sameLevels(sorted(a), sorted(b))) &&
    sameNames(a.ancestors ?? [], b.ancestors ?? []) &&
    JSON.stringify(a.hold) === JSON.stringify(b.hold)
  );
}

function sameLevels(a: Access, b: Access): boolean {
  return a.length === b.length && a.every((level, at) => sameNames(level, b[at] as string[]));
}

function sameNames(a: string[], b: string[]): boolean {
  return a.length === b.length && a.every((name, at) => name === b[at]);
}
