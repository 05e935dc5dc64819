import PQueue from "p-queue";
import { isWithin } from "../core/access.js";
import type { Hint } from "../core/connector.js";
import type { Diagnostic } from "../core/passage.js";
import type { IndexedDocument, StoredEntry } from "../store/rows.js";
import { foldersAbove } from "../text/globs.js";
import { ownText } from "../text/phrases.js";
import { going, Holds } from "./holds/holds.js";
import { isMassDeletion } from "./plan.js";
import {
  type Complete,
  FETCHES_AT_ONCE,
  type Indexing,
  readDocument,
  refreshDirectory,
} from "./reading.js";
import { emptyReport, type SourceReport, tally } from "./report.js";
import { samePlace, withAncestorRules } from "./rules.js";

/** Reads again the documents that webhooks or a watcher named, and says what that leads to. */
export async function followHints(
  indexing: Indexing,
  ids: string[],
): Promise<{ failed: Diagnostic[]; followUp: Hint }> {
  const { source, indexes, filler } = indexing;
  const { writePath } = indexes;
  const readAt = performance.now();
  const stored = await writePath.entries(source.name, ids);
  const { read, gone, failed } = await readAll(indexing, ids);
  const left = gone.flatMap((id) => stored.get(id) ?? []);

  const holds = new Holds(indexing);
  // Only a listing can tell whether a folder rule has lost its folder, whether that many deletions
  // are most of the source, or whether a folder has lost its disk.
  const known = read.filter(({ entry }) => {
    const old = stored.get(entry.id);
    return !source.folders.id || (old && !isOpened(holds.carry(entry, old), old));
  });
  const needsListing =
    known.length < read.length ||
    isMassDeletion(left.length, 0) ||
    (await haveLostFolder(indexing, left));
  const entries = known.map(({ entry }) => entry);
  await holds.track(indexing, going(needsListing ? [] : left, entries, stored));
  const isRecent = ({ rule }: StoredEntry): boolean =>
    !indexing.writer.state.sources.get(rule.source)?.syncedAt;
  const replace: IndexedDocument[] = [];
  for (const document of known) {
    const old = stored.get(document.entry.id);
    const page = { text: ownText(document), isRecent };
    replace.push({
      ...document,
      entry: await holds.recognise(indexing, document.entry, old, page),
    });
  }
  const remove = needsListing ? [] : gone;
  await writePath.apply({ source: source.name, readAt, replace, remove, skipUnchanged: true });
  filler.wake();

  const report = { ...emptyReport(source.name), failed };
  for (const { entry } of replace) tally(report, entry, "updated");
  await recordDiagnostics(indexing, ids, report);
  if (needsListing) return { failed, followUp: "everything" };

  // Moved, restricted, gone, or no document at all, as a folder is.
  const displaced = replace.flatMap(({ entry }) => {
    const old = stored.get(entry.id);
    return old && samePlace(old, entry) ? [] : entry.id;
  });
  const descendants = await indexes.target.descendants(source.name, [...displaced, ...gone]);
  if (replace.some(({ entry }) => namesStrangers(indexing, entry)))
    await refreshDirectory(indexing);
  // A page that was read together with its ancestor was compared with the ancestor's old rule.
  const settled = displaced.length > 0 ? failed.map(({ id }) => id) : ids;
  return { failed, followUp: descendants.filter((id) => !settled.includes(id)) };
}

function isOpened(entry: StoredEntry, old: StoredEntry): boolean {
  return !old.rule.access.every((level) => isWithin(entry.rule.access, level));
}

async function haveLostFolder(indexing: Indexing, left: StoredEntry[]): Promise<boolean> {
  const { connector, signal } = indexing;
  for (const folder of new Set(left.map(({ id }) => foldersAbove(id).at(-1) ?? ""))) {
    if (connector.probe && (await connector.probe(folder, signal)) !== "present") return true;
  }
  return false;
}

async function readAll(
  indexing: Indexing,
  ids: string[],
): Promise<{ read: IndexedDocument[]; gone: string[]; failed: Diagnostic[] }> {
  const { source, indexes } = indexing;
  const embedder = await indexes.embedder();
  const complete: Complete = async (entry) => {
    if (!entry.ancestors?.length) return entry;
    const ancestors = await indexes.writePath.entries(source.name, entry.ancestors);
    return withAncestorRules(entry, (id) => ancestors.get(id));
  };
  const found = { read: [] as IndexedDocument[], gone: [] as string[], failed: [] as Diagnostic[] };
  const take = async (id: string): Promise<void> => {
    const outcome = await readDocument(indexing, embedder, id, complete);
    if (outcome.kind === "read") found.read.push(outcome.document);
    else if (outcome.kind === "gone") found.gone.push(id);
    else found.failed.push({ id, reason: outcome.reason });
  };
  await new PQueue({ concurrency: FETCHES_AT_ONCE }).addAll(ids.map((id) => () => take(id)));
  return found;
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
