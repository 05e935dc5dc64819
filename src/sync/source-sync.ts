import { setImmediate as breathe } from "node:timers/promises";
import PQueue from "p-queue";
import { NOBODY } from "../core/access.js";
import { KbError } from "../core/errors.js";
import type { IndexedDocument, StoredEntry } from "../store/rows.js";
import { isMassDeletion, type Plan, plan } from "./plan.js";
import { toStoredEntry } from "./prepare.js";
import {
  FETCHES_AT_ONCE,
  type Indexing,
  type Reading,
  readDocument,
  refreshDirectory,
} from "./reading.js";
import { type SourceReport, tally } from "./report.js";

export interface SourceOptions {
  /** Fetch every document, whatever its version. */
  full?: boolean;
  /** Go on even if most of a source would be deleted. */
  allowDeletes?: boolean;
}

type Stored = Map<string, StoredEntry>;

const ROWS_PER_COMMIT = 2000;
const COMMIT_EVERY_MS = 3000;
const ENTRIES_PER_COMMIT = 2000;
/** With only failures for this long, the source is down, and each further page would wait in vain. */
const OUTAGE_MS = 300_000;

/** Makes the store equal the source, counting in `report`. Throws if the source as a whole fails. */
export async function syncSource(
  indexing: Indexing,
  options: SourceOptions,
  report: SourceReport,
): Promise<void> {
  const { source, indexes } = indexing;
  const readAt = performance.now();
  const [stored, listed] = await Promise.all([indexes.entries(source.name), list(indexing)]);
  const work = plan(listed, stored, options.full ?? false);

  for (let start = 0; start < work.relabel.length; start += ENTRIES_PER_COMMIT) {
    await indexes.apply({ readAt, relabel: work.relabel.slice(start, start + ENTRIES_PER_COMMIT) });
  }
  await refreshDirectory(indexing);
  try {
    guardDeletion(work.remove, stored, options);
  } catch (error) {
    // The pages stay. But they may be missing because a new restriction shuts out the token too.
    if (source.readers === "inherit")
      await indexes.apply({ readAt, relabel: work.remove.map(closed) });
    throw error;
  }
  tallyKept(work, stored, report);
  try {
    await fetchAll(indexing, work.fetch, stored, readAt, report);
  } finally {
    // Last, so that a renamed page finds its old vectors. The listing was complete in any case.
    await indexes.apply({ readAt, remove: work.remove });
    report.deleted += withText(work.remove);
  }
}

/** What `syncSource` would do, as far as the listing tells. */
export async function previewSource(
  reading: Reading,
  stored: Stored,
  options: SourceOptions,
  report: SourceReport,
): Promise<void> {
  const work = plan(await list(reading), stored, options.full ?? false);
  guardDeletion(work.remove, stored, options);
  tallyKept(work, stored, report);
  for (const entry of work.fetch) tally(report, entry, changeOf(stored.get(entry.id)));
  report.deleted = withText(work.remove);
}

export function guardDeletion(remove: StoredEntry[], stored: Stored, options: SourceOptions): void {
  const [removed, held] = [withText(remove), withText([...stored.values()])];
  if (options.allowDeletes || !isMassDeletion(removed, held)) return;
  throw new KbError(
    `This sync would delete ${removed} of the source's ${held} documents, so it stopped. ` +
      "If they are really gone, run kb sync --allow-deletes.",
  );
}

export function withText(entries: StoredEntry[]): number {
  return entries.filter(({ skipped }) => !skipped).length;
}

async function list({ config, source, connector, signal }: Reading): Promise<StoredEntry[]> {
  // A page that moves while the listing is paged through can come twice.
  const listed: Stored = new Map();
  for await (const entry of connector.list(signal)) {
    listed.set(entry.id, toStoredEntry(config, source, entry));
    // A folder is listed without any waiting, which would starve webhooks and the lock's heartbeat.
    if (listed.size % 500 === 0) await breathe();
  }
  return [...listed.values()];
}

function tallyKept({ keep, relabel }: Plan, stored: Stored, report: SourceReport): void {
  const relabelled = new Set(relabel.map(({ id }) => id));
  for (const entry of keep) {
    const { skipped, warning = entry.warning } = stored.get(entry.id) as StoredEntry;
    const change = relabelled.has(entry.id) ? "updated" : "unchanged";
    tally(report, { ...entry, skipped, warning }, change);
  }
}

function closed(entry: StoredEntry): StoredEntry {
  return { ...entry, access: NOBODY, rule: { ...entry.rule, access: NOBODY } };
}

function changeOf(old: StoredEntry | undefined): "added" | "updated" {
  return old && !old.skipped ? "updated" : "added";
}

async function fetchAll(
  indexing: Indexing,
  entries: StoredEntry[],
  stored: Stored,
  readAt: number,
  report: SourceReport,
): Promise<void> {
  if (entries.length === 0) return;
  const { source, indexes, filler, signal } = indexing;
  const embedder = await indexes.embedder();
  const fetches = new PQueue({ concurrency: FETCHES_AT_ONCE });
  let batch = { replace: [] as IndexedDocument[], remove: [] as StoredEntry[], rows: 0 };
  let committedAt = Date.now();
  let succeededAt = Date.now();
  let done = 0;
  let failure: unknown;

  const commit = async (): Promise<void> => {
    const { replace, remove } = batch;
    batch = { replace: [], remove: [], rows: 0 };
    committedAt = Date.now();
    await indexes.apply({ readAt, replace, remove });
    report.deleted += withText(remove);
    for (const { entry } of replace) {
      const change = changeOf(stored.get(entry.id));
      tally(report, entry, change);
      if (entry.skipped && change === "updated") report.deleted++;
    }
    filler.wake();
    if (!signal.aborted) await indexes.tidyAmidWork();
  };

  const take = async (listed: StoredEntry): Promise<void> => {
    await breathe();
    const { id } = listed;
    const outcome = await readDocument(indexing, embedder, id, listed);
    indexing.onProgress({
      source: source.name,
      unit: "documents",
      done: ++done,
      total: entries.length,
    });
    if (outcome.kind === "failed") {
      report.listed++;
      report.failed.push({ id, reason: outcome.reason });
      if (Date.now() - succeededAt < OUTAGE_MS || report.failed.length < 20) return;
      throw new KbError(`No document could be read for five minutes: ${outcome.reason}`);
    }
    succeededAt = Date.now();
    if (outcome.kind === "read") {
      batch.replace.push(outcome.document);
      batch.rows += outcome.document.passages.length + 1;
    } else if (stored.has(id)) batch.remove.push(stored.get(id) as StoredEntry);
    if (batch.rows >= ROWS_PER_COMMIT || Date.now() - committedAt > COMMIT_EVERY_MS) await commit();
  };

  for (const entry of entries) {
    await fetches.onSizeLessThan(1);
    if (failure) break;
    void fetches.add(() =>
      take(entry).catch((error) => {
        failure ??= error;
      }),
    );
  }
  await fetches.onIdle();
  await commit();
  if (failure) throw failure;
}
