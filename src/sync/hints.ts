import PQueue from "p-queue";
import type { Hint } from "../core/connector.js";
import type { Diagnostic } from "../core/passage.js";
import type { IndexedDocument, StoredEntry } from "../store/rows.js";
import { isMassDeletion, samePlace } from "./plan.js";
import { FETCHES_AT_ONCE, type Indexing, readDocument, refreshDirectory } from "./reading.js";
import { emptyReport, type SourceReport, tally } from "./report.js";

/** Reads again the documents that webhooks or a watcher named, and says what that leads to. */
export async function followHints(
  indexing: Indexing,
  ids: string[],
): Promise<{ failed: Diagnostic[]; followUp: Hint }> {
  const { source, indexes, filler } = indexing;
  const readAt = performance.now();
  const stored = await indexes.entries(source.name, ids);
  const embedder = await indexes.embedder();
  const report = emptyReport(source.name);
  const replace: IndexedDocument[] = [];
  const remove: StoredEntry[] = [];
  /** Moved, restricted, gone, or no document at all, as a folder is. */
  const displaced = new Set<string>();

  const take = async (id: string): Promise<void> => {
    const old = stored.get(id);
    const outcome = await readDocument(indexing, embedder, id);
    if (outcome.kind === "failed") {
      report.failed.push({ id, reason: outcome.reason });
      return;
    }
    const entry = outcome.kind === "read" ? outcome.document.entry : undefined;
    if (!old || !entry || !samePlace(old, entry)) displaced.add(id);
    if (outcome.kind === "gone") {
      if (old) remove.push(old);
      return;
    }
    tally(report, outcome.document.entry, "updated");
    if (JSON.stringify(old) !== JSON.stringify(entry)) replace.push(outcome.document);
  };
  await new PQueue({ concurrency: FETCHES_AT_ONCE }).addAll(ids.map((id) => () => take(id)));

  // Only a whole sync can tell whether that many deletions are most of the source.
  const isSuspect = isMassDeletion(remove.length, 0);
  await indexes.apply({ readAt, replace, remove: isSuspect ? [] : remove });
  filler.wake();
  await recordDiagnostics(indexing, ids, report);
  if (isSuspect) return { failed: report.failed, followUp: "everything" };

  const descendants = await indexes.target.descendants(source.name, [...displaced]);
  if (replace.some(({ entry }) => namesStrangers(indexing, entry)))
    await refreshDirectory(indexing);
  return { failed: report.failed, followUp: descendants.filter((id) => !ids.includes(id)) };
}

/** Whether a rule names an account or a group that the stored directory lacks. */
function namesStrangers({ writer, source }: Indexing, { rule }: StoredEntry): boolean {
  const { accounts = [], groups = [] } = writer.state.directories.get(source.name) ?? {};
  const known = new Set([
    ...accounts.map(({ id }) => `account:${id}`),
    ...groups.map(({ id }) => `team:${id}`),
  ]);
  return rule.access.flat().some((one) => /^(account|team):/.test(one) && !known.has(one));
}

/** Keeps what kb status says of these documents true between whole syncs. */
async function recordDiagnostics(
  { writer, source }: Indexing,
  ids: string[],
  report: SourceReport,
): Promise<void> {
  const before = writer.state.sources.get(source.name);
  if (!before) return;
  const after = { ...before };
  for (const kind of ["failed", "skipped", "warnings"] as const) {
    after[kind] = [...before[kind].filter(({ id }) => !ids.includes(id)), ...report[kind]];
  }
  if (JSON.stringify(after) !== JSON.stringify(before)) await writer.setSource(source.name, after);
}
