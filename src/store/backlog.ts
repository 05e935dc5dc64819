import type { Hint } from "../core/connector.js";
import { messageOf } from "../core/errors.js";
import { WorkQueue } from "./queue.js";

const RETRY_MS = 1000;

/** Why a source's changes are not in the queue yet. A full disk leaves only memory to say so. */
const faults = new Map<string, string>();

export function backlogFault(workDir: string, source: string): string | undefined {
  return faults.get(JSON.stringify([workDir, source]));
}

/** Queues a change that nobody will report again. If that throws, a listing is queued once it can be. */
export async function queueChange(workDir: string, source: string, hint: Hint): Promise<void> {
  const key = JSON.stringify([workDir, source]);
  const queue = new WorkQueue(workDir);
  const retryLater = (): void => {
    const retry = () => queue.add(source, "everything").then(() => faults.delete(key), retryLater);
    setTimeout(retry, RETRY_MS).unref();
  };
  try {
    await queue.add(source, hint);
  } catch (error) {
    if (!faults.has(key)) retryLater();
    faults.set(key, messageOf(error));
    throw error;
  }
}
