import type { StoredEntry } from "../store/rows.js";

export interface Plan {
  /** New, edited, or indexed under other settings. */
  fetch: StoredEntry[];
  /** Stored documents whose access or place has changed, with their new entries. Applied first. */
  relabel: StoredEntry[];
  /** Listed, and need no fetch. Some may be in `relabel`. */
  keep: StoredEntry[];
  remove: StoredEntry[];
}

/** What it takes to make the store equal a complete listing. */
export function plan(listed: StoredEntry[], stored: Map<string, StoredEntry>, full: boolean): Plan {
  const result: Plan = { fetch: [], relabel: [], keep: [], remove: [] };
  for (const entry of listed) {
    let held = stored.get(entry.id);
    if (held && !samePlace(held, entry)) {
      held = relabelled(held, entry);
      result.relabel.push(held);
    }
    const isCurrent = held?.version === entry.version && held.settings === entry.settings;
    if (isCurrent && !full) result.keep.push(entry);
    else result.fetch.push(entry);
  }
  const ids = new Set(listed.map(({ id }) => id));
  result.remove = [...stored.values()].filter(({ id }) => !ids.has(id));
  return result;
}

/** The old text in its new place. */
function relabelled(old: StoredEntry, listed: StoredEntry): StoredEntry {
  // A warning may be about the old place, so no settings match until the document is read again.
  const settings = old.warning ? "" : old.settings;
  return { ...listed, version: old.version, settings, skipped: old.skipped };
}

/** Whether two entries agree on who reads the document and on what it lies under. */
export function samePlace(a: StoredEntry, b: StoredEntry): boolean {
  const place = ({ rule, access, ancestors = [] }: StoredEntry): string =>
    JSON.stringify([rule, access.map((level) => level.toSorted()), ancestors]);
  return place(a) === place(b);
}

/** A listing that has lost most of a source is more often a fault than the truth. */
export function isMassDeletion(removed: number, stored: number): boolean {
  return removed > 20 && removed * 2 > stored;
}
