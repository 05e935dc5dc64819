// A worker that reports how long each /healthz takes, five times a second.
import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";

for (;;) {
  const started = performance.now();
  await (await fetch(`${workerData}/healthz`)).text();
  parentPort.postMessage(performance.now() - started);
  await sleep(200);
}
