import { isDeepStrictEqual } from "node:util";
import type { Config, Source } from "../config/config.js";
import { messageOf } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import { MOST_IDS, type Task, type WorkQueue } from "../store/queue.js";
import type { SourceState } from "../store/state.js";
import type { Writer } from "../store/writer.js";
import type { Connections } from "./connections.js";
import { followHints } from "./hints.js";
import { StrictestFirst } from "./holds/order.js";
import type { Indexes } from "./indexes.js";
import type { Indexing } from "./reading.js";
import {
  emptyReport,
  movesFault,
  type Progress,
  readersFault,
  type SourceReport,
} from "./report.js";
import { type SourceOptions, syncSource } from "./source-sync.js";
import { VectorFiller } from "./vectors.js";

export interface RunOptions {
  config: Config;
  writer: Writer;
  indexes: Indexes;
  connections: Connections;
  queue: WorkQueue;
  log: Logger;
  signal: AbortSignal;
  onProgress(progress: Progress): void;
}

export const POLL_MS = 50;

/**
 * What is done in one holding of the lock. Whoever holds it also serves the queue, beside any whole
 * syncs, so that a long one delays no webhook. A source has at most one piece of each kind running.
 */
export class Run {
  readonly filler: VectorFiller;
  /** Whether a whole source was read. */
  hasListed = false;
  readonly #options: RunOptions;
  readonly #running = new Map<string, Promise<unknown>>();
  readonly #order = new StrictestFirst();
  #failure: unknown;
  #endPause: (() => void) | undefined;

  constructor(options: RunOptions) {
    this.#options = options;
    this.filler = new VectorFiller(options.indexes, options.signal, options.onProgress);
    this.filler.wake();
  }

  /** Syncs the sources side by side, and returns once the queue is served and the vectors are made. */
  async perform(sources: Source[], options: SourceOptions): Promise<SourceReport[]> {
    const { signal } = this.#options;
    const reports: SourceReport[] = [];
    for (const source of sources) {
      const report = emptyReport(source.name);
      reports.push(report);
      this.#start(`whole ${source.name}`, () => this.#syncWhole(source, options, report));
    }
    try {
      while (!signal.aborted && !this.#failure) {
        const wasIdle = this.#running.size === 0 && this.filler.isIdle;
        await this.#startDueTasks();
        if (wasIdle && this.#running.size === 0 && !(await this.#expectsTasks())) break;
        await this.#pause();
      }
    } finally {
      await Promise.all(this.#running.values());
      await this.filler.onIdle();
    }
    signal.throwIfAborted();
    if (this.#failure) throw this.#failure;
    return reports;
  }

  /** Until the next look at the queue, which is at once when a piece of work ends. */
  #pause(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, POLL_MS);
      this.#endPause = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  #start(key: string, work: () => Promise<void>): void {
    const running = work()
      .catch((error) => {
        this.#failure ??= error;
        this.#order.end();
      })
      .finally(() => {
        this.#running.delete(key);
        this.#endPause?.();
      });
    this.#running.set(key, running);
  }

  /** New tasks come due within moments. Failed ones may wait for an hour. */
  async #expectsTasks(): Promise<boolean> {
    return (await this.#options.queue.tasks()).some(({ retry }) => !retry);
  }

  async #startDueTasks(): Promise<void> {
    const { config, queue } = this.#options;
    // Taken first: work that ends while the queue is being read must not be started again from it.
    const busy = new Set(this.#running.keys());
    const due = await queue.due();
    await queue.finish(
      due.filter((task) => !config.sources.some(({ name }) => name === task.source)),
    );
    for (const source of config.sources) {
      const tasks = due.filter((task) => task.source === source.name);
      const named = tasks.filter(({ id }) => id !== null);
      const [whole, hints] = [`whole ${source.name}`, `hints ${source.name}`];
      const isFlood = named.filter(({ retry }) => !retry).length > MOST_IDS;
      if (!busy.has(whole) && (isFlood || named.length < tasks.length)) {
        this.#start(whole, () => this.#syncWhole(source, {}, emptyReport(source.name)));
      }
      if (!busy.has(hints) && !isFlood && named.length > 0) {
        this.#start(hints, () => this.#follow(source, named.slice(0, MOST_IDS)));
      }
    }
  }

  async #indexing(source: Source): Promise<Indexing> {
    const { writer, connections } = this.#options;
    const state = writer.state.sources.get(source.name);
    if (state?.folderRules && state.folderRules !== source.folders.id) {
      // Documents are about to be stored under other rules.
      await writer.setSource(source.name, { ...state, folderRules: undefined });
    }
    const connector = await connections.to(source);
    return { ...this.#options, source, connector, filler: this.filler };
  }

  async #syncWhole(source: Source, options: SourceOptions, report: SourceReport): Promise<void> {
    const { writer, queue, connections, log, signal } = this.#options;
    const { name, type, readers, schedule } = source;
    this.hasListed = true;
    if (source.place) this.#order.reach(name, Number.POSITIVE_INFINITY);
    const waiting = (await queue.tasks()).filter((task) => task.source === name);
    const startedAt = new Date().toISOString();
    const blank = { type, readers, schedule, failed: [], skipped: [], warnings: [] };
    const known = writer.state.sources.get(name);
    if (!known || !isDeepStrictEqual(known.readers, readers)) {
      await writer.setSource(name, { ...blank, ...known, readers });
    }

    try {
      await syncSource(await this.#indexing(source), options, report, this.#order);
    } catch (error) {
      signal.throwIfAborted();
      log.debug({ source: name, err: error }, "The source failed");
      report.error = messageOf(error);
    } finally {
      this.#order.reach(name, 0);
    }
    report.warnings.push(...connections.takeWarnings(name));
    const { added, updated, deleted, failed, skipped, warnings, error } = report;
    const before: SourceState = writer.state.sources.get(name) ?? blank;
    await writer.setSource(name, {
      ...before,
      ...{ type, readers, schedule, error },
      // A sync that read nothing has nothing new to say of single documents.
      ...((!error || report.listed > 0) && { failed, skipped, warnings }),
      ...(!error && { syncedAt: startedAt }),
    });

    await this.#settle(waiting, report);
    const faults = [error, readersFault(source), movesFault(report)].filter(Boolean);
    if (faults.length > 0) report.error = faults.join(" ");
    if (waiting.length === 0) return;
    if (report.error) log.error({ source: name }, report.error);
    else log.info({ source: name, added, updated, deleted, failed: failed.length }, "Synced");
  }

  /** The listing began after these tasks were queued, so it has seen whatever they were about. */
  async #settle(waiting: Task[], { name, error, failed }: SourceReport): Promise<void> {
    const { queue } = this.#options;
    const reasons = new Map<string | null, string>(failed.map(({ id, reason }) => [id, reason]));
    const wholeFault = error ?? (failed.length > MOST_IDS ? failed[0]?.reason : undefined);
    if (!wholeFault && waiting.some(({ id }) => id === null)) {
      for (const { id, reason } of failed) {
        const isQueued = waiting.some((task) => task.id === id);
        if (!isQueued) await queue.postpone({ source: name, id, isListed: true }, reason);
      }
    }
    for (const task of waiting) {
      const reason = task.id === null ? wholeFault : (error ?? reasons.get(task.id));
      if (reason) await queue.postpone({ ...task, isListed: task.isListed || !error }, reason);
      else await queue.finish([task]);
    }
  }

  async #follow(source: Source, tasks: Task[]): Promise<void> {
    const { queue, indexes, log, signal } = this.#options;
    const ids = tasks.map(({ id }) => id as string);
    const { failed, followUp } = await this.#indexing(source)
      .then((indexing) => followHints(indexing, ids))
      .catch((error) => {
        signal.throwIfAborted();
        return { failed: ids.map((id) => ({ id, reason: messageOf(error) })), followUp: [] };
      });
    await queue.add(source.name, followUp);
    for (const task of tasks) {
      const reason = failed.find(({ id }) => id === task.id)?.reason;
      if (reason) log.warn({ source: source.name, id: task.id }, reason);
      // A page that stays unreadable may have been restricted, which a listing would show.
      const needsListing = reason && task.retry?.attempts === 1 && !task.isListed;
      if (needsListing) await queue.add(source.name, "everything");
      await (reason ? queue.postpone(task, reason) : queue.finish([task]));
    }
    log.debug({ source: source.name, ids }, "Read again");
    await indexes.tidyAmidWork();
  }
}
