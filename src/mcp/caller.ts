import type { Reader } from "../core/access.js";
import { BusyError, KbError, NotFoundError, UsageError } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import { type Note, type Notes, withNotes } from "../core/results.js";
import type { CallOptions, Searcher } from "../service/searcher.js";

/** One use of the knowledge base, as the audit log and the metrics see it. */
export interface Use {
  tool: string;
  query?: string;
  documents: string[];
  outcome: "ok" | "not_found" | "invalid" | "busy" | "cancelled" | "error";
  seconds: number;
}

export type Work<Result> = (call: CallOptions) => Promise<Result>;

/** The caller has gone, or has withdrawn the call. */
export class CancelledError extends KbError {
  override name = "CancelledError";
}

/** Someone on the other end of a connection. */
export interface Caller {
  reader: Reader;
  /** Loaded on first use, so that the handshake waits for nothing. */
  searcher(): Promise<Searcher>;
  log: Logger;
  /** A remote caller is not told of faults that name this machine's paths. */
  isRemote?: boolean;
  /** Added to every result that has notes. */
  notes?: Note[];
  /** Aborts when the caller has gone. */
  signal?: AbortSignal;
  /** Runs work within the limits of a shared server. */
  limit?<Result>(tool: string, work: Work<Result>, signal: AbortSignal): Promise<Result>;
  onUse?(use: Use): void;
}

interface Returned {
  status?: string;
  document?: string;
  passages?: Returned[];
  display?: { hits: Returned[] };
  /** A listing's. */
  documents?: Returned[];
  /** ChatGPT's tools call a document's name its id. */
  id?: string;
  results?: Returned[];
}

/** The one place where a use is recorded and its errors are made fit for the caller. */
export async function onBehalfOf<Result>(
  caller: Caller,
  tool: string,
  input: unknown,
  work: (searcher: Searcher, call: CallOptions) => Promise<Result>,
  withdrawn?: AbortSignal,
): Promise<Result> {
  const signal = AbortSignal.any([caller.signal, withdrawn].filter((one) => one !== undefined));
  const started = performance.now();
  const { query, question, document, id } = (input ?? {}) as Record<string, unknown>;
  const asked = [query, question, document, id].find((one) => typeof one === "string");
  const record = (outcome: Use["outcome"], documents: string[] = []): void => {
    const seconds = (performance.now() - started) / 1000;
    caller.onUse?.({ tool, query: asked, documents, outcome, seconds });
  };
  try {
    const { notes = [] } = caller;
    const start: Work<Result> = async (call) => work(await caller.searcher(), { ...call, notes });
    const result = await (caller.limit ? caller.limit(tool, start, signal) : start({ signal }));
    signal.throwIfAborted();
    const { status, display, ...found } = result as Returned;
    const named = Array.isArray(result)
      ? result
      : (found.passages ?? found.documents ?? found.results ?? [found]);
    const shown = [...named, ...(display?.hits ?? [])];
    const documents = [...new Set(shown.flatMap((one: Returned) => one.document ?? one.id ?? []))];
    record(status === "not_found" ? status : "ok", documents);
    const hasNotes = "notes" in found;
    return hasNotes ? withNotes(result as Result & Notes, notes) : result;
  } catch (error) {
    if (signal.aborted) {
      record("cancelled");
      throw new CancelledError("The call was cancelled.");
    }
    if (error instanceof NotFoundError || error instanceof UsageError) {
      record(error instanceof NotFoundError ? "not_found" : "invalid");
      throw error;
    }
    record(error instanceof BusyError ? "busy" : "error");
    if (error instanceof BusyError) throw error;
    caller.log.error({ tool, err: error }, "The request failed");
    if (error instanceof KbError && (!caller.isRemote || caller.reader.operator)) throw error;
    throw new KbError("The knowledge base failed to answer. The server's log has the cause.");
  }
}
