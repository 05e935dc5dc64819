import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { getPriority, setPriority } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Cron } from "croner";
import { type Config, reloadConfig, type Source } from "../config/config.js";
import { createConnector } from "../config/connectors.js";
import type { Hint } from "../core/connector.js";
import { messageOf } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import { WorkQueue } from "../store/queue.js";
import type { SourceState } from "../store/state.js";
import { Store } from "../store/store.js";
import type { LogMessage } from "./sync-process.js";

const POLL_MS = 100;
const LONGEST_PAUSE_MS = 300_000;

/** Lets searches on the same machine go first. */
function yieldToSearches(pid: number): void {
  setPriority(pid, Math.max(getPriority(pid), 10));
}

/**
 * Turns schedules and watchers into queued work, and has a child process do whatever is queued,
 * by anyone. Resolves once the signal has aborted and the child has ended. A server does this work
 * in the background, at a low priority.
 */
export async function keepFresh(
  config: Config,
  log: Logger,
  signal: AbortSignal,
  { background = true } = {},
): Promise<void> {
  const { synced, hasPending } = await new Store(config).read(async ({ state, snapshot }) => {
    const pending = await (await snapshot?.scope(() => true))?.countPending();
    return { synced: state.sources, hasPending: Boolean(pending || state.manifest?.next) };
  });
  const queue = new WorkQueue(config.workDir);
  const triggers = config.sources.map((source) =>
    trigger(config, source, synced.get(source.name), queue, log, signal).catch((error) => {
      if (!signal.aborted) log.error({ source: source.name }, messageOf(error));
    }),
  );

  let settings = config;
  let failures = 0;
  /** There may be vectors to make, though nothing is queued. */
  let isUnfinished = hasPending;
  while (!signal.aborted) {
    try {
      if (isUnfinished || (await queue.tasks()).some(isReady)) {
        settings = await reloadConfig(settings, log);
        isUnfinished = !(await runSyncProcess(settings, log, signal, background));
      }
      failures = isUnfinished ? failures + 1 : 0;
    } catch (error) {
      log.error({}, messageOf(error));
      failures++;
    }
    await pause(queue, failures, signal);
  }
  await Promise.all(triggers);
}

async function trigger(
  config: Config,
  source: Source,
  state: SourceState | undefined,
  queue: WorkQueue,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  const fields = { source: source.name };
  const enqueue = (hint: Hint): Promise<void> =>
    queue.add(source.name, hint).catch((error) => log.error(fields, messageOf(error)));
  const warn = (message: string): void => log.warn(fields, message);

  const cron = source.schedule ? new Cron(source.schedule, () => enqueue("everything")) : undefined;
  signal.addEventListener("abort", () => cron?.stop());
  const connector = await createConnector(config, source, { warn });
  await connector.watch?.(enqueue, signal).catch((error) => warn(messageOf(error)));

  // Catches up on what happened while nothing ran.
  const dueAt = state?.syncedAt && cron?.nextRun(new Date(state.syncedAt));
  const missedRun = dueAt ? dueAt.getTime() < Date.now() : false;
  if (connector.watch || !state?.syncedAt || missedRun) await enqueue("everything");
}

function isReady({ retry }: { retry?: { notBefore: number } }): boolean {
  return !retry || retry.notBefore <= Date.now();
}

/** Backs off after failures, but not for so long that a new edit waits on an old fault. */
async function pause(queue: WorkQueue, failures: number, signal: AbortSignal): Promise<void> {
  const since = Date.now();
  const until = since + (failures > 0 ? Math.min(1000 * 2 ** failures, LONGEST_PAUSE_MS) : 0);
  do {
    await sleep(failures > 0 ? 1000 : POLL_MS);
    // An unreadable queue has been logged by the caller, and will be again.
    const tasks = failures > 0 ? await queue.tasks().catch(() => []) : [];
    if (tasks.some(({ lastQueuedAt }) => lastQueuedAt > since)) return;
  } while (Date.now() < until && !signal.aborted);
}

/** True if it ended well. */
async function runSyncProcess(
  config: Config,
  log: Logger,
  signal: AbortSignal,
  background: boolean,
): Promise<boolean> {
  const script = createRequire(import.meta.url).resolve("#sync-process");
  const priority = background ? "background" : "normal";
  const child: ChildProcess = fork(script, [JSON.stringify(config.origin), priority], {
    stdio: ["ignore", "ignore", "inherit", "ipc"],
    execArgv: [],
  });
  if (background && child.pid) yieldToSearches(child.pid);
  // Not an argument, which other users could see.
  child.send(config.text);
  child.on("message", ([level, fields, message]: LogMessage) => log[level](fields, message));
  const stop = (): void => {
    child.kill("SIGTERM");
    // A sync may be killed at any point, so one that is slow to stop is not waited for.
    setTimeout(() => child.kill("SIGKILL"), 1500).unref();
  };
  if (signal.aborted) stop();
  signal.addEventListener("abort", stop);
  try {
    const [code, killedBy] = await once(child, "exit");
    if (killedBy && !signal.aborted) log.error({}, `The sync process was ended by ${killedBy}.`);
    return code === 0;
  } finally {
    signal.removeEventListener("abort", stop);
  }
}
