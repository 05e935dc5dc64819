// How fast a sync is, each figure beside its floor. docs/benchmarks.md has the method.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { loadConfig } from "../src/config/config.js";
import { SILENT } from "../src/core/log.js";
import { Embedder } from "../src/models/embedder.js";
import { InferencePool } from "../src/models/inference.js";
import { rowsOf } from "../src/store/lance.js";
import { Store } from "../src/store/store.js";
import { FakeConfluence } from "../test/fakes/confluence.js";
import {
  evalset,
  folderSource,
  printTable,
  runParts,
  synced,
  timed,
  writeConfig,
} from "./support/bench.js";
import { filesIn, scratch, wikiOf } from "./support/corpus.js";
import { memoryOf, runKb, startKb, until } from "./support/processes.js";

/** A first sync of a folder, by the real command. */
async function firstSyncOf(docs: string) {
  scratch();
  const path = writeConfig("scratch", folderSource(docs));
  const store = new Store(await loadConfig({ config: path }));
  const started = performance.now();
  const seconds = () => (performance.now() - started) / 1000;
  const sync = startKb(path, "sync");
  let peak = 0;
  const sampling = setInterval(() => (peak = Math.max(peak, memoryOf(sync.child).tree)), 2000);
  await until(async () => (await store.state()).sources.get("docs")?.syncedAt, 250);
  const searchable = seconds();
  if ((await sync.ended) !== 0) throw new Error(sync.log.text);
  clearInterval(sampling);
  return { store, searchable, whole: seconds(), peak };
}

async function first() {
  const { store, searchable, whole, peak } = await firstSyncOf(evalset("aws-docs").docs);
  const { table, recipe } = (await store.state()).manifest!.active;
  const query = (await store.openTable(table))!
    .query()
    .where("kind = 'passage'")
    .select(["indexed"]);
  const texts = new Set((await rowsOf<{ indexed: string }>(query)).map(({ indexed }) => indexed));
  const pool = new InferencePool("questions");
  const model = await Embedder.open(recipe.embedding, { pool, purpose: "indexing", log: SILENT });
  const bare = (await timed(() => model.passages([...texts]))) / 1000;
  pool.close();
  printTable([
    {
      "Searchable, s": searchable,
      "Whole sync, s": whole,
      "Bare model, s": bare,
      Ratio: whole / bare,
      "Peak MB": peak,
    },
  ]);
}

async function unchanged() {
  const { origin, baseDir } = await wikiOf(10_000);
  const files = filesIn(join(baseDir, "docs"));
  const sync = await timed(() => runKb(origin.config!, "sync"));
  const floor = await timed(async () => {
    await runKb(origin.config!, "--version");
    for (const file of files) readFileSync(file);
  });
  printTable([
    {
      "Unchanged sync, ms": Math.round(sync),
      "Start and read, ms": Math.round(floor),
      Ratio: sync / floor,
    },
  ]);
}

async function memory() {
  const rows = [];
  for (const pages of [1000, 3000, 10_000]) {
    const { peak, whole } = await firstSyncOf(join((await wikiOf(pages)).baseDir, "docs"));
    rows.push({ Pages: pages, "Peak MB": peak, Seconds: Math.round(whole) });
  }
  printTable(rows);
}

async function confluence() {
  const rows = [];
  for (const edition of ["cloud", "data-center"] as const) {
    const wiki = await FakeConfluence.start(edition);
    wiki.setGroup("staff", ["ada"]);
    const tops = Array.from({ length: 50 }, () => wiki.add());
    for (let n = 50; n < 5000; n++) wiki.add({ parent: tops[n % 50] });
    scratch();
    for (const readers of ["everyone", "inherit"]) {
      const source = {
        type: "confluence",
        ...wiki.options,
        spaces: ["ENG"],
        readers,
        requestsPerSecond: 5000,
      };
      const path = writeConfig("scratch", { sources: { wiki: source } });
      await synced(path);
      await sleep(100);
      wiki.requests.length = 0;
      await synced(path);
      const bodies = wiki.requests.filter(({ url }) => url.search.includes("body")).length;
      rows.push({
        Edition: edition,
        Readers: readers,
        Requests: wiki.requests.length,
        "For bodies": bodies,
      });
    }
    await wiki.close();
  }
  printTable(rows);
}

await runParts({ first, unchanged, confluence, memory }, ["first", "unchanged", "confluence"]);
