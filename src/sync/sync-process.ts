// A server's child process. It serves the work queue, so that parsing and compaction never hold up
// the server's event loop, and ends when idle, so that their memory is given back.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { loadConfig } from "../config/config.js";
import { messageOf } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import { WorkQueue } from "../store/queue.js";
import { GRACE_MS } from "../store/upkeep.js";
import { keepHeapSmall } from "./heap.js";
import { POLL_MS } from "./run.js";
import { Syncer } from "./syncer.js";

export type LogMessage = [level: keyof Logger, fields: Record<string, unknown>, message: string];

/** After these quiet times the index is compacted, and then its old versions are removed. */
const UPKEEP_AFTER_MS = [10_000, 15_000 + GRACE_MS];

keepHeapSmall();
const stop = new AbortController();
for (const event of ["disconnect", "SIGINT", "SIGTERM"]) process.on(event, () => stop.abort());

function forward(level: keyof Logger): Logger[keyof Logger] {
  return (fields, message) => {
    const line: LogMessage = [level, fields, message];
    if (process.connected) process.send?.(line, () => stop.signal.aborted);
  };
}

const log: Logger = {
  debug: forward("debug"),
  info: forward("info"),
  warn: forward("warn"),
  error: forward("error"),
};

async function serve(): Promise<void> {
  const [text] = await once(process, "message", { signal: stop.signal });
  // The parent ends this process when kb.yaml changes what it should do.
  const origin = JSON.parse(process.argv[2] as string);
  const config = await loadConfig(origin, { text, uses: ["embedding"] });
  const queue = new WorkQueue(config.workDir);
  const syncer = new Syncer(config, log, { background: process.argv[3] === "background" });
  let workedAt = Date.now();
  let upkeep = [0, ...UPKEEP_AFTER_MS];
  while (upkeep.length > 0 && !stop.signal.aborted) {
    const hasWork = (await queue.due()).length > 0;
    if (!hasWork && Date.now() - workedAt < (upkeep[0] as number)) {
      await sleep(POLL_MS);
      continue;
    }
    const served = await syncer.serveQueue(
      stop.signal,
      hasWork || upkeep[0] === 0 ? "busy" : "idle",
    );
    if (!served) await sleep(POLL_MS * 4);
    if (!syncer.hasIndexed && (await queue.due()).length === 0) return;
    if (hasWork) workedAt = Date.now();
    upkeep = hasWork ? [...UPKEEP_AFTER_MS] : upkeep.slice(1);
  }
}

try {
  await serve();
} catch (error) {
  if (!stop.signal.aborted) {
    log.error({}, messageOf(error));
    process.exitCode = 1;
  }
}
if (process.connected) process.disconnect();
