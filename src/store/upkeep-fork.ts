import { KbError } from "../core/errors.js";
import { Child, ChildEndedError, type ProcessLimits } from "../system/child-process.js";
import type { Lock } from "./lock.js";
import type { StoreLocation } from "./store.js";
import type { Upkeep, UpkeepPlan } from "./upkeep.js";

export interface UpkeepTask {
  location: StoreLocation;
  table: string;
  plan: UpkeepPlan;
}

export interface UpkeepReply {
  failure?: { message: string; code?: string };
}

const CONFIRM_LOCK_EVERY_MS = 250;

const SMALL_BUFFERS = {
  // glibc then reuses freed memory, and gives back the rest. Lower values cost time in the kernel.
  MALLOC_MMAP_THRESHOLD_: `${16 * 2 ** 20}`,
  MALLOC_TRIM_THRESHOLD_: `${32 * 2 ** 20}`,
  MALLOC_ARENA_MAX: "2",
  // LanceDB would read up to 2 GB ahead, in batches of 8,192 rows.
  LANCE_DEFAULT_IO_BUFFER_SIZE: `${16 * 2 ** 20}`,
  LANCE_DEFAULT_BATCH_SIZE: "2048",
  LANCE_DEFAULT_FRAGMENT_READAHEAD: "2",
};

/**
 * Below this, upkeep takes less time and memory than starting a process for it. A sync that fills a
 * table has less memory to spare, and seldom compacts.
 */
export function needsProcess({ rows, megabytes }: UpkeepPlan, occasion: Upkeep): boolean {
  return rows >= (occasion === "filling" ? 5000 : 20_000) || megabytes >= 100;
}

/** Far above what upkeep takes, since a table that hit them could never be compacted. */
function limitsFor({ megabytes }: UpkeepPlan): ProcessLimits {
  return { megabytes: Math.ceil(1024 + 4 * megabytes), seconds: Math.ceil(600 + 2 * megabytes) };
}

/**
 * Does the upkeep in a child process, because the memory that LanceDB frees after it is not given
 * back to the system. The process is ended if the lock is lost, which like any crash loses nothing.
 */
export async function upkeepInProcess(
  task: UpkeepTask,
  lock: Lock | undefined,
  limits = limitsFor(task.plan),
): Promise<void> {
  const child = new Child<UpkeepTask, UpkeepReply>("#upkeep-process", {
    limits,
    execArgv: ["--max-semi-space-size=1"],
    env: { ...SMALL_BUFFERS, ...process.env },
  });
  const watch = setInterval(() => lock?.confirm().catch(() => child.stop()), CONFIRM_LOCK_EVERY_MS);
  const reply = await child.run(task).catch((error: ChildEndedError) => error);
  clearInterval(watch);
  await child.stop();
  await lock?.confirm();
  if (reply instanceof ChildEndedError) throw ended(reply.message);
  // With its code, by which a fault of the store is told from others.
  if (reply.failure) throw Object.assign(new Error(), reply.failure);
}

function ended(reason: string): KbError {
  return new KbError(
    `The process that compacts the index was stopped: ${reason}. Nothing is lost. Check that the ` +
      "machine has free memory and sync again. If it happens again, run kb sync --rebuild.",
  );
}
