import { Worker } from "node:worker_threads";

/** What one task of a child process may take. */
export interface ProcessLimits {
  megabytes: number;
  /** Of processor time, so that a busy machine fails no task that an idle one would finish. */
  seconds: number;
}

/**
 * Ends this process when its parent ends, or at a limit. It then writes "out of memory" or "out of
 * time" to stderr. Any message to the returned thread starts the time again.
 */
export function enforceLimits(limits: ProcessLimits): Worker {
  const watchdog = new Worker(new URL("./watchdog.js", import.meta.url), { workerData: limits });
  watchdog.unref();
  return watchdog;
}
