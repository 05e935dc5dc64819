import { Cron } from "croner";
import type { ServedSource, Visible } from "../access/gate.js";
import type { Note } from "../core/results.js";
import type { State } from "../store/state.js";

/** For a remote source without a schedule. */
const STALE_AFTER_MS = 7 * 86_400_000;

const TIME = new Intl.DateTimeFormat("en-GB", {
  dateStyle: "long",
  timeStyle: "short",
  timeZone: "UTC",
});

export const MULTILINGUAL_ADVICE =
  "For multilingual models, list the language under languages in kb.yaml, and name no model.";

/** The state of the index, told from what this reader may see and nothing else. */
export async function indexNotes(state: State, { sources, scope }: Visible): Promise<Note[]> {
  const notes = sources.flatMap((source) => freshnessNote(source, state) ?? []);
  const pending = (await scope?.countPending()) ?? 0;
  if (scope && pending > 0) {
    const total = await scope.countPassages();
    const text =
      `The index is still being built: ${total - pending} of ${total} passages have their ` +
      "vectors. The rest are found by keyword only.";
    notes.push({ kind: "reader", text });
  }
  if (state.manifest?.next) {
    const text = "The index is being rebuilt. These results come from the old one.";
    notes.push({ kind: "operator", text });
  }
  return notes;
}

/** For those who cannot act on the operator's note that a source was never synced. */
export function unsyncedNotes(state: State, { sources }: Visible): Note[] {
  return sources
    .filter(({ name }) => !state.sources.get(name)?.syncedAt)
    .map(({ name }) => ({ kind: "reader", text: `Pages of ${name} may still be missing here.` }));
}

function freshnessNote(source: ServedSource, state: State): Note | undefined {
  const { name } = source;
  const synced = state.sources.get(name);
  if (!synced?.syncedAt) {
    const remedy = synced?.error
      ? "Its first sync failed: kb status says why."
      : "Try again shortly if a sync is running; otherwise run kb sync.";
    const text = `The index of ${name} is empty or still being built. ${remedy}`;
    return { kind: "operator", text };
  }
  const hasFailed = synced.error || source.backlog;
  if (!hasFailed && !isOverdue(source, synced.syncedAt)) return undefined;
  const cause = hasFailed ? "a later one failed" : "another is overdue";
  const time = `${TIME.format(new Date(synced.syncedAt))} UTC`;
  const text = `The source ${name} may be stale: its last good sync was on ${time}, and ${cause}.`;
  return { kind: "reader", text };
}

/** One run may be under way, so a source is overdue only when a second has come due. */
function isOverdue({ schedule, type }: ServedSource, syncedAt: string): boolean {
  if (!schedule) return type !== "markdown" && Date.now() - Date.parse(syncedAt) > STALE_AFTER_MS;
  const second = new Cron(schedule).nextRuns(2, new Date(syncedAt))[1];
  return second !== undefined && second.getTime() < Date.now();
}

/** Said when documents are in a script that the model cannot read. */
export function languageNote({ scope }: Visible): Note[] {
  const groups = scope?.groups ?? [];
  const unreadable = groups.reduce((sum, group) => sum + group.unreadable, 0);
  if (unreadable === 0) return [];
  const text =
    `${unreadable} of ${documentsIn(groups)} documents are in a language that the embedding model ` +
    `cannot read, and are found by keyword only. ${MULTILINGUAL_ADVICE}`;
  return [{ kind: "operator", text }];
}

export function documentsIn(groups: { documents: number }[]): number {
  return groups.reduce((sum, group) => sum + group.documents, 0);
}
