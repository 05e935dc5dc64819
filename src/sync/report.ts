import type { Diagnostic } from "../core/passage.js";
import type { StoredEntry } from "../store/rows.js";

/** `embedded` counts passages. The other numbers count documents. */
export interface SourceReport {
  name: string;
  /** Equals added + updated + unchanged + skipped + failed. */
  listed: number;
  added: number;
  /** Text or access changed. */
  updated: number;
  unchanged: number;
  deleted: number;
  embedded: number;
  /** Have no text to index, or a rule that could not be read and so admits nobody. */
  skipped: Diagnostic[];
  /** Could not be read this time. They keep their last good passages. */
  failed: Diagnostic[];
  /** Indexed, with something to look at, such as masked credentials. */
  warnings: Diagnostic[];
  /** Why the source as a whole was not synced. */
  error?: string;
}

export interface SyncReport {
  sources: SourceReport[];
}

export interface Progress {
  /** A source's name while it is read; absent while vectors are made. */
  source?: string;
  unit: "documents" | "passages";
  done: number;
  total: number;
}

export function emptyReport(name: string): SourceReport {
  const counts = { listed: 0, added: 0, updated: 0, unchanged: 0, deleted: 0, embedded: 0 };
  return { name, ...counts, skipped: [], failed: [], warnings: [] };
}

/** Counts a document that is now stored as `entry`. */
export function tally(
  report: SourceReport,
  entry: StoredEntry,
  change: "added" | "updated" | "unchanged",
): void {
  const { id, warning, rule } = entry;
  const admitsNobody = rule.access.some((level) => level.length === 0);
  const reason = entry.skipped ?? (admitsNobody ? warning : undefined);
  report.listed++;
  if (reason) report.skipped.push({ id, reason });
  else report[change]++;
  if (warning && !reason) report.warnings.push({ id, reason: warning });
}

export function succeeded({ sources }: SyncReport): boolean {
  return sources.every(({ error, failed }) => error === undefined && failed.length === 0);
}
