import { fork } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { KbError } from "../core/errors.js";
import type { ProcessLimits } from "../system/process-limits.js";
import type { Lock } from "./lock.js";
import type { StoreLocation } from "./store.js";
import type { UpkeepPlan } from "./upkeep.js";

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

/** Below this, upkeep takes less time and memory than starting a process for it. */
export function needsProcess({ rows, megabytes }: UpkeepPlan): boolean {
  return rows >= 20_000 || megabytes >= 100;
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
  const script = createRequire(import.meta.url).resolve("#upkeep-process");
  const child = fork(script, [JSON.stringify(limits)], {
    stdio: ["ignore", "ignore", "pipe", "ipc"],
    execArgv: ["--max-semi-space-size=1"],
    env: { ...SMALL_BUFFERS, ...process.env },
  });
  let reply: UpkeepReply | undefined;
  let lastWords = "";
  child.once("message", (message: UpkeepReply) => {
    reply = message;
  });
  child.stderr?.on("data", (text) => {
    lastWords = `${lastWords}${text}`.slice(-10_000);
  });
  // Not an argument, where other users could see the credentials. An early end is explained below.
  child.send(task, () => {});

  const watch = setInterval(
    () => lock?.confirm().catch(() => child.kill("SIGKILL")),
    CONFIRM_LOCK_EVERY_MS,
  );
  const [code, signal] = await once(child, "close").finally(() => clearInterval(watch));
  await lock?.confirm();
  if (!reply) throw ended(reasonIn(lastWords, limits) ?? `it ended with ${signal ?? code}`);
  // With its code, by which a fault of the store is told from others.
  if (reply.failure) throw Object.assign(new Error(), reply.failure);
}

function reasonIn(lastWords: string, { megabytes, seconds }: ProcessLimits): string | undefined {
  if (lastWords.includes("out of memory")) return `it took more than ${megabytes} MB of memory`;
  if (lastWords.includes("out of time")) return `it took more than ${seconds} seconds`;
  return /^\w*Error.*/m.exec(lastWords)?.[0];
}

function ended(reason: string): KbError {
  return new KbError(
    `The process that compacts the index was stopped: ${reason}. Nothing is lost. Check that the ` +
      "machine has free memory and sync again. If it happens again, run kb sync --rebuild.",
  );
}
