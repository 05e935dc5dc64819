import { setImmediate as breathe } from "node:timers/promises";
import { folderRulesId, folderRulesOf } from "../config/folder-rules.js";
import { KbError } from "../core/errors.js";
import type { StoredEntry } from "../store/rows.js";
import { fetchAll } from "./fetching.js";
import { Moves, movesOf } from "./moves.js";
import { deletionFault, type Plan, plan, type Stored, tightenings, withText } from "./plan.js";
import { toStoredEntry } from "./prepare.js";
import { type Complete, type Indexing, type Reading, refreshDirectory } from "./reading.js";
import { changeOf, type SourceReport, tally } from "./report.js";
import { closed, withAncestorRules } from "./rules.js";

export interface SourceOptions {
  /** Fetch every document, whatever its version. */
  full?: boolean;
  /** Go on even if most of a source would be deleted. */
  allowDeletes?: boolean;
  /** Let pages that have left a restricted folder take the rule of their new place. */
  allowMoves?: boolean;
}

interface Listing {
  entries: Stored;
  isComplete: boolean;
  /** Why it is not. */
  failure?: unknown;
}

interface Decision extends Plan {
  listing: Listing;
  stored: Stored;
  /** Why nothing is removed. */
  fault?: string;
}

/** Makes the store equal the source, counting in `report`. Throws if the source as a whole fails. */
export async function syncSource(
  indexing: Indexing,
  options: SourceOptions,
  report: SourceReport,
): Promise<void> {
  const { source, indexes } = indexing;
  const { writePath } = indexes;
  const moves = await movesOf(indexing, options.allowMoves);
  const work = await writePath.applyListing(
    source.name,
    () => list(indexing),
    (listing, stored) => decide(indexing, listing, stored, moves, options),
  );
  const { listing, stored, readAt, fault } = work;
  if (!listing.isComplete) throw listing.failure;
  await refreshDirectory(indexing);
  await moves.track(indexing, work.remove, new Set(listing.entries.keys()));

  const complete: Complete = async (entry, markdown) =>
    moves.recognise(
      withAncestorRules(entry, (id) => listing.entries.get(id)),
      stored.get(entry.id),
      markdown,
    );
  tallyKept(work, report);
  try {
    await fetchAll(indexing, { entries: work.fetch, stored, readAt, complete }, report);
  } finally {
    // Last, so that a renamed page finds its old vectors. The listing was complete in any case.
    const remove = fault ? [] : work.remove;
    await writePath.apply({ source: source.name, readAt, remove: remove.map(({ id }) => id) });
    report.deleted += withText(remove);
  }
  await noteFolderRules(indexing);
  if (fault) throw new KbError(fault);
}

/** What `syncSource` would do, as far as the listing tells. */
export async function previewSource(
  reading: Reading,
  stored: Stored,
  options: SourceOptions,
  report: SourceReport,
): Promise<void> {
  const listing = await list(reading);
  if (!listing.isComplete) throw listing.failure;
  const moves = new Moves(options.allowMoves ? [] : folderRulesOf(reading.source));
  const work = decide(reading, listing, stored, moves, options);
  if (work.fault) throw new KbError(work.fault);
  tallyKept(work, report);
  for (const entry of work.fetch) tally(report, entry, changeOf(stored.get(entry.id)));
  report.deleted = withText(work.remove);
}

async function list({ config, source, connector, signal }: Reading): Promise<Listing> {
  // A page that moves while the listing is paged through can come twice.
  const entries: Stored = new Map();
  try {
    for await (const entry of connector.list(signal)) {
      entries.set(entry.id, toStoredEntry(config, source, entry));
      // A folder is listed without any waiting, which would starve webhooks and the lock's heartbeat.
      if (entries.size % 500 === 0) await breathe();
    }
    return { entries, isComplete: true };
  } catch (failure) {
    signal.throwIfAborted();
    return { entries, isComplete: false, failure };
  }
}

function decide(
  { source }: Reading,
  listing: Listing,
  stored: Stored,
  moves: Moves,
  options: SourceOptions,
): Decision {
  const seen = [...listing.entries.values()];
  const hasFolders = folderRulesOf(source).length > 0;
  if (!listing.isComplete) {
    const relabel = tightenings(seen, stored, hasFolders);
    return { listing, stored, relabel, fetch: [], keep: [], remove: [] };
  }
  const listed = seen.map((entry) =>
    moves.carry(
      withAncestorRules(entry, (id) => listing.entries.get(id)),
      stored.get(entry.id),
    ),
  );
  const work = { ...plan(listed, stored, options.full ?? false), listing, stored };
  const fault = options.allowDeletes ? undefined : deletionFault(work.remove, stored);
  if (!fault) return work;

  // The pages stay. But they may be missing because they have just been restricted.
  const isRestricted = ({ rule }: StoredEntry): boolean => rule.inherited || rule.access.length > 0;
  if (!hasFolders && ![...listed, ...stored.values()].some(isRestricted)) return { ...work, fault };
  return {
    ...work,
    relabel: [...work.relabel, ...work.remove.map(closed)],
    fault: `${fault} Until then nobody is shown them, as they may have been restricted.`,
  };
}

/** From now on the stored rules say all that kb.yaml does, and the gate need not add to them. */
async function noteFolderRules({ source, writer }: Indexing): Promise<void> {
  const state = writer.state.sources.get(source.name);
  const folderRules = folderRulesId(source);
  if (state && state.folderRules !== folderRules) {
    await writer.setSource(source.name, { ...state, folderRules });
  }
}

function tallyKept({ keep, relabel, stored }: Decision, report: SourceReport): void {
  const relabelled = new Set(relabel.map(({ id }) => id));
  for (const entry of keep) {
    const { skipped, warning = entry.warning } = stored.get(entry.id) as StoredEntry;
    const change = relabelled.has(entry.id) ? "updated" : "unchanged";
    tally(report, skipped || warning ? { ...entry, skipped, warning } : entry, change);
  }
}
