// npm run bench scripts/navigation.ts [tasks] [health] [list]
import { cpSync, existsSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { OWNER } from "../src/access/gate.js";
import { SILENT } from "../src/core/log.js";
import { percentiles } from "../src/reports/measures.js";
import { Searcher } from "../src/service/searcher.js";
import {
  evalset,
  folderSource,
  KB,
  printTable,
  runParts,
  synced,
  timed,
  workFolder,
  writeConfig,
} from "./support/bench.js";
import { filesIn, wikiOf } from "./support/corpus.js";
import { BLOB, EDITED, TASKS } from "./support/tasks.js";

const HANDBOOKS = ["handbook-artsy", "handbook-tts", "runbooks-moj"];

/** The set has no dates, so a copy is given some: three pages were edited in one week. */
async function datedHandbook() {
  const docs = join(workFolder("navigation"), "docs");
  if (!existsSync(docs)) {
    cpSync(evalset("handbook-artsy").docs, docs, { recursive: true });
    const date = (file: string, day: string) => utimesSync(file, new Date(day), new Date(day));
    for (const file of filesIn(docs)) date(file, "2025-06-01");
    for (const file of EDITED) date(join(docs, file), "2026-03-04");
  }
  const path = writeConfig("navigation", folderSource("docs", { url: `${BLOB}/` }));
  await synced(path);
  return path;
}

async function tasks() {
  const args = [KB, "serve", "--read-only", "--config", await datedHandbook()];
  const env = process.env as Record<string, string>;
  const client = new Client({ name: "benchmark", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  const rows = [];
  for (const [task, isDone] of Object.entries(TASKS)) {
    const row = { Task: task, Calls: 0, Text: 0, JSON: 0, Done: "" };
    const call = async (name: string, request: Record<string, unknown>) => {
      const result: any = await client.callTool({ name, arguments: request });
      const { text } = result.content[0];
      if (result.isError) throw new Error(`${task}: ${text}`);
      row.Calls++;
      row.Text += text.length;
      row.JSON += JSON.stringify(result.structuredContent).length;
      return { ...result.structuredContent, shown: text };
    };
    row.Done = (await isDone(call)) ? "yes" : "no";
    if (row.Done === "no") process.exitCode = 1;
    rows.push(row);
  }
  printTable(rows);
  const { tools } = await client.listTools();
  const described = tools.flatMap((tool: any) => [
    tool,
    ...Object.values(tool.inputSchema.properties),
  ]);
  const characters = described.map(({ description }) => description).join("").length;
  console.log(`\nThe descriptions of the tools and their arguments: ${characters} characters.`);
  await client.close();
}

async function health() {
  const rows = [];
  for (const set of HANDBOOKS) {
    const config = await synced(writeConfig(set, folderSource(evalset(set).docs)));
    const searcher = new Searcher(config, { log: SILENT, readOnly: true });
    const { broken_links, duplicates } = await searcher.gaps(OWNER, 1000);
    await searcher.close();
    console.log(JSON.stringify({ set, broken_links, duplicates }, null, 2));
    rows.push({
      Set: set,
      "Broken links": broken_links.length,
      "Groups of near-duplicates": duplicates.length,
      "Differing numbers": duplicates.flatMap(({ differences }) => differences).length,
    });
  }
  printTable(rows);
}

async function list() {
  const searcher = new Searcher(await wikiOf(10_000), { log: SILENT, readOnly: true });
  const reader = { groups: ["staff"] };
  const requests = {
    "By title": {},
    "Newest first, 200 pages": { sort: "updated", limit: 200 },
    "Under a source, by date": { under: "docs:", updated_after: "2020-01-01" },
    "Words of a title": { title: "99" },
    "A folder that does not exist": { under: "docs:nowhere/" },
  } as const;
  const rows = [];
  for (const [name, request] of Object.entries(requests)) {
    const times = [];
    for (let n = 0; n < 51; n++) times.push(await timed(() => searcher.list(reader, request)));
    const [first, ...later] = times.map(Math.round);
    const { median, p95 } = percentiles(later);
    rows.push({ Listing: name, "First, ms": first, "Median, ms": median, "95th, ms": p95 });
  }
  await searcher.close();
  printTable(rows);
}

await runParts({ tasks, health, list });
