// Ends a child process at its limits. It is a thread, because a parser may never yield. Node's own
// limit is not enough: it covers the heap, and not buffers or what a native library allocates.
import { writeSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import type { ProcessLimits } from "./child-process.js";

const limits: ProcessLimits = workerData;
const parent = process.ppid;
let atStart = process.cpuUsage();

function end(reason?: string): void {
  try {
    if (reason) writeSync(2, reason);
  } finally {
    process.kill(process.pid, "SIGKILL");
  }
}

parentPort?.on("message", () => {
  atStart = process.cpuUsage();
});

setInterval(() => {
  const { user, system } = process.cpuUsage(atStart);
  if (process.ppid !== parent) end();
  if (process.memoryUsage.rss() > limits.megabytes * 2 ** 20) end("out of memory");
  if (user + system > limits.seconds * 1e6) end("out of time");
}, 25);
