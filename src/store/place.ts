import type { Entry, Metadata } from "../core/document.js";
import type { Rule } from "../core/passage.js";

/** Where a document lies and how current it is, as each of its rows records it. */
export interface Place {
  path?: string[];
  /** The rules that guard some names in `path`, by position. */
  pathRules?: Record<number, Rule>;
  outdated?: true;
}

type Placed = Metadata & { entry: Entry & { ancestorRules?: Record<string, Rule> } };

export function placeOf({ path, outdated, entry }: Placed): Place {
  const { ancestors = [], ancestorRules } = entry;
  const place: Place = { path, outdated: outdated || undefined };
  if (!path || !ancestorRules) return place;
  const offset = path.length - ancestors.length;
  const rules = ancestors.map((id, index) => [offset + index, ancestorRules[id]]);
  return { ...place, pathRules: Object.fromEntries(rules.filter(([, rule]) => rule)) };
}

/** The names that a reader may see. With no `permits`, those that all its readers may see. */
export function shownPath(
  { path = [], pathRules }: Place,
  permits: (rule: Rule) => boolean = () => false,
): string[] {
  // An empty name stands for an ancestor that has no title, or none that may be shown.
  return path.filter((name, index) => name && (!pathRules?.[index] || permits(pathRules[index])));
}
