import type { Reader } from "../core/access.js";
import { BusyError, KbError, NotFoundError, UsageError } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import type { Searcher } from "../service/searcher.js";

/** One use of the knowledge base, as the audit log and the metrics see it. */
export interface Use {
  tool: string;
  query?: string;
  documents: string[];
  outcome: "ok" | "not_found" | "invalid" | "busy" | "error";
  seconds: number;
}

/** Someone on the other end of a connection. */
export interface Caller {
  reader: Reader;
  /** Loaded on first use, so that the handshake waits for nothing. */
  searcher(): Promise<Searcher>;
  log: Logger;
  /** A remote caller is not told of faults that name this machine's paths. */
  isRemote?: boolean;
  /** Runs work within the limits of a shared server. */
  limit?<Result>(work: () => Promise<Result>): Promise<Result>;
  onUse?(use: Use): void;
}

interface Returned {
  status?: string;
  document?: string;
  passages?: { document: string }[];
}

/** The one place where a use is recorded and its errors are made fit for the caller. */
export async function onBehalfOf<Result>(
  caller: Caller,
  tool: string,
  input: unknown,
  work: (searcher: Searcher) => Promise<Result>,
): Promise<Result> {
  const started = performance.now();
  const { query, question, document } = (input ?? {}) as Record<string, unknown>;
  const asked = [query, question, document].find((one) => typeof one === "string");
  const record = (outcome: Use["outcome"], documents: string[] = []): void => {
    const seconds = (performance.now() - started) / 1000;
    caller.onUse?.({ tool, query: asked, documents, outcome, seconds });
  };
  try {
    const start = async (): Promise<Result> => work(await caller.searcher());
    const result = await (caller.limit ? caller.limit(start) : start());
    const { status, ...found } = result as Returned;
    const named = Array.isArray(result) ? result : (found.passages ?? [found]);
    const documents = [...new Set(named.flatMap((one: Returned) => one.document ?? []))];
    record(status === "not_found" ? status : "ok", documents);
    return result;
  } catch (error) {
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
