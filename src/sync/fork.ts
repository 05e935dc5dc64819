import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { getPriority, setPriority } from "node:os";
import type { Config } from "../config/config.js";
import type { Logger } from "../core/log.js";
import type { LogMessage } from "./sync-process.js";

/** Lets searches on the same machine go first. */
function yieldToSearches(pid: number): void {
  setPriority(pid, Math.max(getPriority(pid), 10));
}

/** True if it ended well. */
export async function runSyncProcess(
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
