// How fast a sync is, each figure beside its floor. docs/benchmarks.md has the method.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { loadConfig } from "../src/config/config.js";
import { SILENT } from "../src/core/log.js";
import { Embedder } from "../src/models/embedder.js";
import { InferencePool } from "../src/models/inference.js";
import { percentiles } from "../src/reports/measures.js";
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
import { checkoutOf, filesIn, scratch, wikiConfig, wikiOf } from "./support/corpus.js";
import { memoryOf, runKb, startKb, startServer } from "./support/processes.js";

/** The bare model is timed on one passage in this many, and its time scaled by tokens. */
const SAMPLING = 5;

/** A first sync, by the real command. */
async function firstSync(path: string, sampleEveryMs = 500) {
  const config = await loadConfig({ config: path });
  rmSync(config.store, { recursive: true, force: true });
  const store = new Store(config);
  const started = performance.now();
  const seconds = () => (performance.now() - started) / 1000;
  const sync = startKb(path, "sync");
  let peak = 0;
  const sampling = setInterval(
    () => (peak = Math.max(peak, memoryOf(sync.child).tree)),
    sampleEveryMs,
  );
  const isRead = async () => (await store.state()).sources.get("docs")?.syncedAt;
  while (sync.child.exitCode === null && !(await isRead())) await sleep(250);
  const searchable = seconds();
  if ((await sync.ended) !== 0) throw new Error(sync.log.text);
  clearInterval(sampling);
  return { store, searchable, whole: seconds(), peak };
}

async function first() {
  const path = writeConfig("aws-docs", folderSource(evalset("aws-docs").docs));
  const { store, searchable, whole, peak } = await firstSync(path);
  const { table, recipe } = (await store.state()).manifest!.active;
  const query = (await store.openTable(table))!
    .query()
    .where("kind = 'passage'")
    .select(["indexed"]);
  const texts = new Set((await rowsOf<{ indexed: string }>(query)).map(({ indexed }) => indexed));
  const pool = new InferencePool("questions");
  const model = await Embedder.open(recipe.embedding, { pool, purpose: "indexing", log: SILENT });
  const tokens = (some: string[]) => some.reduce((sum, text) => sum + model.count(text), 0);
  const sample = [...texts].filter((_, index) => index % SAMPLING === 0);
  await model.passages(sample.slice(0, 32));
  const seconds = (await timed(() => model.passages(sample))) / 1000;
  const bare = (seconds * tokens([...texts])) / tokens(sample);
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

/** A first sync, and then a server's memory after a set's questions, with each pair of models. */
async function pairs() {
  const { docs, questions } = evalset("handbook-tts");
  const rows = [];
  for (const [name, languages] of Object.entries({ English: [], Multilingual: ["zh"] })) {
    const path = writeConfig(`pair-${name}`, { languages, ...folderSource(docs) });
    const { whole, peak } = await firstSync(path, 250);
    const server = await startServer(path, "--read-only");
    for (const { question } of questions) {
      const request = { method: "POST", body: JSON.stringify({ question }) };
      const reply = await fetch(`${server.url}/api/tools/ask_knowledge`, request);
      if (!reply.ok) throw new Error(await reply.text());
    }
    const { tree } = memoryOf(server.child);
    await server.stop();
    rows.push({
      Models: name,
      "First sync, s": Math.round(whole),
      "Its peak, MB": peak,
      "Server, MB": tree,
    });
  }
  printTable(rows);
}

async function unchanged() {
  const rows = [];
  for (const [place, wiki] of Object.entries({ Folder: wikiOf, "Git checkout": checkoutOf })) {
    const { origin, baseDir } = await wiki(10_000);
    const files = filesIn(join(baseDir, "docs"));
    const times = [];
    for (let n = 0; n < 5; n++) times.push(await timed(() => runKb(origin.config!, "sync")));
    const sync = percentiles(times).median;
    const floor = await timed(async () => {
      await runKb(origin.config!, "--version");
      for (const file of files) readFileSync(file);
    });
    rows.push({
      "Pages in a": place,
      "Unchanged sync, ms": Math.round(sync),
      "Start and read, ms": Math.round(floor),
      Ratio: sync / floor,
    });
  }
  printTable(rows);
}

async function memory() {
  const rows = [];
  let smallest: number | undefined;
  for (const pages of [1000, 10_000]) {
    // Often, since the process that compacts lives for only a few seconds.
    const { peak, whole } = await firstSync(wikiConfig(pages), 250);
    smallest ??= peak;
    rows.push({
      Passages: pages * 10,
      "Peak MB": peak,
      Ratio: peak / smallest,
      Seconds: Math.round(whole),
    });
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

/** A first sync of 800 folders with a page each, under one rule and under a rule for each. */
async function rules() {
  const folders = Array.from({ length: 800 }, (_, n) => `team-${n}`);
  const docs = join(scratch(), "teams");
  for (const [n, folder] of folders.entries()) {
    mkdirSync(join(docs, folder), { recursive: true });
    writeFileSync(join(docs, folder, "plan.md"), `# Plan\n\nThe budget is ${n} thousand.\n`);
  }
  const rows = [];
  for (const keys of [folders.slice(0, 1), folders, folders.map((one) => `**/${one}/*.md`)]) {
    const readers = Object.fromEntries(keys.map((key, n) => [key, [`group:team-${n}`]]));
    const source = { type: "markdown", path: docs, readers: "everyone", folders: readers };
    const path = writeConfig("scratch", { sources: { docs: source } });
    const { searchable, whole } = await firstSync(path);
    const unchanged = await timed(() => runKb(path, "sync"));
    rows.push({ Rules: `${keys.length} like ${keys[0]}`, searchable, whole, unchanged });
  }
  const [one] = rows as [(typeof rows)[number]];
  printTable(
    rows.map(({ Rules, searchable, whole, unchanged }) => ({
      Rules,
      "First sync, s": whole.toFixed(1),
      "Against one rule": (whole / one.whole).toFixed(2),
      "Until searchable": (searchable / one.searchable).toFixed(2),
      "Unchanged sync": (unchanged / one.unchanged).toFixed(2),
    })),
  );
}

await runParts({ first, pairs, unchanged, confluence, memory, rules }, [
  "first",
  "unchanged",
  "confluence",
]);
