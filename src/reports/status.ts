import { OWNER, type Visible, visibleTo } from "../access/gate.js";
import type { Config } from "../config/config.js";
import { embeddingFor, rerankerFor } from "../config/models.js";
import type { Reader } from "../core/access.js";
import type { Diagnostic } from "../core/passage.js";
import { type Notes, toNotes } from "../core/results.js";
import { backlogFault } from "../store/backlog.js";
import { type Task, WorkQueue } from "../store/queue.js";
import type { State } from "../store/state.js";
import type { View } from "../store/store.js";
import { documentsIn, indexNotes, languageNote, unsyncedNotes } from "./notes.js";

export interface ListedSource {
  name: string;
  type: string;
  description?: string;
  documents: number;
  synced_at: string | null;
}

export interface QueuedWork {
  /** Null for the whole source. */
  id: string | null;
  queued_at: string;
  /** These three are set once it has failed. */
  attempts?: number;
  next_attempt?: string;
  error?: string;
}

export interface SourceDetails {
  /** How many of its documents this operator may read. Absent if the source is closed to them. */
  readable?: number;
  schedule?: string;
  error?: string;
  failed: Diagnostic[];
  skipped: Diagnostic[];
  warnings: Diagnostic[];
  queued: QueuedWork[];
}

/** `index` and the sources' details are for operators only. */
export interface Status extends Notes {
  sources: (ListedSource & Partial<SourceDetails>)[];
  /** Set while the server has not taken up the latest edit of kb.yaml. */
  edit_refused?: true;
  index?: {
    store: string;
    format: number | null;
    model: string;
    reranker: string | null;
    passages: number;
    pending: number;
  };
}

export function listedSources(state: State, { sources, scope }: Visible): ListedSource[] {
  return sources.map(({ name, type, description }) => ({
    name,
    type,
    ...(description && { description }),
    documents: documentsIn(scope?.groups.filter(({ rule }) => rule.source === name) ?? []),
    synced_at: state.sources.get(name)?.syncedAt ?? null,
  }));
}

export async function statusOf(
  config: Config,
  view: View,
  reader: Reader | typeof OWNER,
): Promise<Status> {
  const { state, snapshot } = view;
  const isOperator = reader === OWNER || reader.operator;
  const visible = await visibleTo(config, view, isOperator ? OWNER : reader);
  const sources = listedSources(state, visible);
  const notes = [...(await indexNotes(state, visible)), ...languageNote(visible)];
  if (config.refusedEdit) {
    const cause = isOperator ? config.refusedEdit : "The server's log has the cause.";
    notes.push({ kind: "operator", text: `The latest edit of kb.yaml is not in use. ${cause}` });
  }
  const refusal = config.refusedEdit && { edit_refused: true as const };
  if (!isOperator)
    return { sources, ...refusal, ...toNotes([...unsyncedNotes(state, visible), ...notes]) };

  const wanted = embeddingFor(config, state).model;
  const model = snapshot?.recipe.embedding.model ?? wanted;
  if (model !== wanted && config.sources.length > 0 && !state.manifest?.next) {
    const text = `The index was made with ${model}. Run kb sync to use ${wanted}.`;
    notes.push({ kind: "operator", text });
  }
  for (const name of state.sources.keys()) {
    if (sources.some((source) => source.name === name)) continue;
    const cause =
      config.sources.length > 0
        ? "kb.yaml no longer has it, and kb sync removes it"
        : "the writer's kb.yaml gives it no readers";
    const text = `The store holds ${name}, which is not served: ${cause}.`;
    notes.push({ kind: "operator", text });
  }
  const tasks = await new WorkQueue(config.workDir).tasks();
  const own = listedSources(state, await visibleTo(config, view, reader));
  const detailsOf = (name: string): SourceDetails => {
    const {
      schedule,
      error,
      failed = [],
      skipped = [],
      warnings = [],
    } = state.sources.get(name) ?? {};
    const queued = tasks.filter(({ source }) => source === name).map(toQueuedWork);
    const readable = own.find((source) => source.name === name)?.documents;
    const fault = backlogFault(config.workDir, name) ?? error;
    return { readable, schedule, error: fault, failed, skipped, warnings, queued };
  };
  const index = {
    store: config.store,
    format: state.manifest?.format ?? null,
    model,
    reranker: rerankerFor(config, state, snapshot?.recipe.embedding) ?? null,
    passages: (await visible.scope?.countPassages()) ?? 0,
    pending: (await visible.scope?.countPending()) ?? 0,
  };
  const detailed = sources.map((one) => ({ ...one, ...detailsOf(one.name) }));
  return { sources: detailed, index, ...refusal, ...toNotes(notes) };
}

function toQueuedWork({ id, queuedAt, retry }: Task): QueuedWork {
  const work = { id, queued_at: new Date(queuedAt).toISOString() };
  if (!retry) return work;
  const { attempts, notBefore, error } = retry;
  return { ...work, attempts, next_attempt: new Date(notBefore).toISOString(), error };
}
