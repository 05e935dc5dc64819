// How soon a change shows, and what many changes do to the store. docs/benchmarks.md has the method.
import { createHmac } from "node:crypto";
import {
  appendFileSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SILENT } from "../src/core/log.js";
import { percentiles } from "../src/reports/measures.js";
import type { SearchResult } from "../src/service/search/results.js";
import { WorkQueue } from "../src/store/queue.js";
import { GRACE_MS } from "../src/store/upkeep.js";
import { Syncer } from "../src/sync/syncer.js";
import { folderSource, printTable, runParts, synced, timed, writeConfig } from "./support/bench.js";
import { scratch, USERS, wikiOf } from "./support/corpus.js";
import { searchMedian } from "./support/latency.js";
import { startServer, until } from "./support/processes.js";

const SAMPLES = 20;

/** With a fixed base for links, so that the copy's pages have the same versions as the original's. */
async function copyOfWiki(pages: number, options: object) {
  const { store, baseDir } = await wikiOf(pages);
  const docs = join(scratch({ ".kb": store, docs: join(baseDir, "docs") }), "docs");
  const source = folderSource("docs", { url: `file://${baseDir}/docs/`, ...options });
  const path = writeConfig("scratch", {
    users: USERS,
    http: { requestsPerMinute: 100_000 },
    ...source,
  });
  return { docs, path, config: await synced(path) };
}

async function delay() {
  const rows = [];
  for (const trigger of ["saved file", "webhook"]) {
    const { docs, path } = await copyOfWiki(10_000, {
      watch: trigger === "saved file",
      webhookSecret: "s",
    });
    const server = await startServer(path);
    const post = (route: string, body: string, headers: Record<string, string>) =>
      fetch(server.url + route, { method: "POST", body, headers });
    const shows = async (query: string) => {
      const response = await post("/api/tools/search_knowledge", JSON.stringify({ query }), {
        authorization: "Bearer staff",
      });
      return ((await response.json()) as SearchResult).passages.some(({ text }) =>
        text.includes(query),
      );
    };
    await sleep(15_000);
    const floor = await timed(() => shows("nothing at all"));

    const times: Record<string, number[]> = { "new text": [], deletion: [], revocation: [] };
    for (let n = 0; n < SAMPLES * 2; n++) {
      const name = `${n * 7 + 1}.md`;
      const file = join(docs, name);
      const marker = `marker_${n}_word`;
      const measure = async (change: string, isShown: boolean) => {
        const body = JSON.stringify({ paths: [name] });
        const signature = `sha256=${createHmac("sha256", "s").update(body).digest("hex")}`;
        if (trigger === "webhook")
          await post("/webhooks/docs", body, { "x-hub-signature-256": signature });
        times[change]!.push(
          await timed(() => until(async () => (await shows(marker)) === isShown, 50)),
        );
        await sleep(1000);
      };
      appendFileSync(file, `\nThe code is ${marker}.\n`);
      await measure("new text", true);
      if (n % 2) rmSync(file);
      else writeFileSync(file, readFileSync(file, "utf8").replace("group:staff", "group:board"));
      await measure(n % 2 ? "deletion" : "revocation", false);
    }
    await server.stop();
    for (const [change, all] of Object.entries(times)) {
      const { median, p95 } = percentiles(all);
      const slowest = Math.round(Math.max(...all));
      rows.push({
        Trigger: trigger,
        Change: change,
        "Median, ms": median,
        "p95, ms": p95,
        "Slowest, ms": slowest,
        "One search, ms": Math.round(floor),
      });
    }
  }
  printTable(rows);
}

/** After old versions have expired. */
async function settled(path: string) {
  await sleep(GRACE_MS + 1000);
  const config = await synced(path);
  const files = readdirSync(config.store, { recursive: true }) as string[];
  const megabytes =
    files.reduce((sum, name) => sum + statSync(join(config.store, name)).size, 0) / 2 ** 20;
  return { megabytes, ms: await searchMedian({ ...config, rerank: false }) };
}

async function churn() {
  const { docs, path, config } = await copyOfWiki(1000, {});
  const syncer = new Syncer(config, SILENT);
  const queue = new WorkQueue(config.workDir);
  let isEditing = true;
  const serving = (async () => {
    while (isEditing) {
      if ((await queue.due()).length === 0) await sleep(10);
      else await syncer.serveQueue(new AbortController().signal, "busy");
    }
  })();
  for (let n = 0; n < 2000; n++) {
    const name = `${(n * 37) % 1000}.md`;
    appendFileSync(join(docs, name), `Edit ${n}.\n`);
    await queue.add("docs", [name]);
    // So that no two updates share a commit.
    await until(async () => (await queue.tasks()).length === 0, 10);
  }
  isEditing = false;
  await serving;
  syncer.close();
  const busy = await searchMedian({ ...config, rerank: false });
  await synced(path);
  const worn = await settled(path);
  rmSync(config.store, { recursive: true });
  await synced(path);
  const fresh = await settled(path);
  printTable([
    {
      "Fresh, MB": Math.round(fresh.megabytes),
      "Size ratio": worn.megabytes / fresh.megabytes,
      "Fresh search, ms": `${fresh.ms}`,
      "Search ratio": worn.ms / fresh.ms,
      "Before idle upkeep": busy / fresh.ms,
    },
  ]);
}

await runParts({ delay, churn });
