// 32 MCP clients for some seconds, beside a sync. docs/benchmarks.md has the method.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { percentiles } from "../src/reports/evaluate.js";
import {
  evalset,
  folderSource,
  printMachine,
  printTable,
  timed,
  writeConfig,
} from "./support/bench.js";
import { awsDocs, scratch } from "./support/corpus.js";
import { QUERIES } from "./support/latency.js";
import { memoryOf, startKb, startServer } from "./support/processes.js";

const CLIENTS = 32;
const SECONDS = Number(process.argv[2] ?? 60);

printMachine();
scratch({ ".kb": (await awsDocs()).store });
const { docs } = folderSource(evalset("aws-docs").docs).sources;
const names = Array.from({ length: CLIENTS }, (_, n) => `person${n}`);
const path = writeConfig("scratch", {
  sources: { docs, more: { ...docs, path: evalset("scifact").docs } },
  users: Object.fromEntries(names.map((name) => [name, { token: name }])),
  http: { requestsPerMinute: 100_000 },
});
const server = await startServer(path, "--read-only");
const clients = await Promise.all(
  names.map(async (name) => {
    const client = new Client({ name, version: "1" });
    const requestInit = { headers: { authorization: `Bearer ${name}` } };
    await client.connect(
      new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { requestInit }),
    );
    return client;
  }),
);

let errors = 0;
async function throughput(some: Client[], seconds: number) {
  const until = Date.now() + seconds * 1000;
  let calls = 0;
  const loop = async (client: Client) => {
    while (Date.now() < until) {
      const query = QUERIES[calls++ % QUERIES.length];
      const result = await client
        .callTool({ name: "search_knowledge", arguments: { query } })
        .catch((error) => ({ isError: error }));
      if (result.isError) console.error(++errors, result);
    }
  };
  const elapsed = await timed(() => Promise.all(some.map(loop)));
  return (calls * 1000) / elapsed;
}

await throughput(clients, 5);
const alone = await throughput(clients.slice(0, 1), 20);

// From a thread of its own, or it would time the clients' event loop too.
const probe = new Worker(new URL("support/health-probe.js", import.meta.url), {
  workerData: server.url,
  execArgv: [],
});
await once(probe, "message");
const health: number[] = [];
probe.on("message", (ms) => health.push(ms));

const sync = startKb(path, "sync");
const memory: number[] = [];
const sampling = setInterval(() => memory.push(memoryOf(server.child).tree), 5000);
const together = await throughput(clients, SECONDS);
clearInterval(sampling);
await probe.terminate();
if (sync.child.exitCode !== null) throw new Error("The sync ended before the load did.");
await Promise.all([sync.stop(), server.stop()]);

printTable([
  {
    "One client, /s": alone.toFixed(1),
    [`${CLIENTS} and a sync, /s`]: together.toFixed(1),
    Ratio: together / alone,
    Errors: errors,
    "/healthz p95, ms": percentiles(health).p95,
    "Slowest /healthz, ms": Math.round(Math.max(...health)),
    "MB, every 5 s": memory.join(" "),
  },
]);
