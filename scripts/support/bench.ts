import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { stringify } from "yaml";
import { loadConfig } from "../../src/config/config.js";
import { SILENT } from "../../src/core/log.js";
import { parseQuestions } from "../../src/reports/question-set.js";
import { succeeded } from "../../src/sync/report.js";
import { Syncer } from "../../src/sync/syncer.js";

export const ROOT = resolve(import.meta.dirname, "../..");
export const KB = join(ROOT, "dist/src/cli/kb.js");

/** Indexes are kept here between runs, since making one takes minutes. */
const WORK = process.env.KB_BENCH_DIR ?? join(tmpdir(), "kb-bench");
const SHARED = resolve(process.env.KB_SHARED_DIR ?? join(ROOT, "../shared"));

export function evalset(name: string, file = "questions.jsonl") {
  const folder = join(SHARED, "evalsets", name);
  if (!existsSync(folder)) {
    console.log(`Skipped: there is no ${folder}. KB_SHARED_DIR names the public data's folder.`);
    process.exit(0);
  }
  const questions = parseQuestions(name, readFileSync(join(folder, file), "utf8"));
  return { docs: join(folder, "docs"), questions };
}

export function workFolder(name: string) {
  mkdirSync(join(WORK, name), { recursive: true });
  return join(WORK, name);
}

export function writeConfig(name: string, settings: object, file = "kb.yaml") {
  const path = join(workFolder(name), file);
  writeFileSync(path, stringify({ questions: { record: false }, ...settings }));
  return path;
}

export function folderSource(path: string, options: object = {}) {
  return { sources: { docs: { type: "markdown", path, readers: "everyone", ...options } } };
}

export async function synced(path: string) {
  const config = await loadConfig({ config: path });
  const syncer = new Syncer(config, SILENT);
  const report = await syncer.sync({ allowDeletes: true }).finally(() => syncer.close());
  if (!succeeded(report)) throw new Error(`The sync failed: ${JSON.stringify(report)}`);
  return config;
}

export async function timed(work: () => unknown) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** As Markdown, ready for docs/benchmarks.md. */
export function printTable(rows: Record<string, unknown>[]) {
  const columns = Object.keys(rows[0] ?? {});
  const cell = (value: unknown) =>
    typeof value === "number" && !Number.isInteger(value) ? value.toFixed(3) : (value ?? "");
  const lines = [
    columns,
    columns.map(() => "---"),
    ...rows.map((row) => columns.map((c) => cell(row[c]))),
  ];
  console.log(`\n${lines.map((line) => `| ${line.join(" | ")} |`).join("\n")}`);
}

export function printMachine() {
  console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}`);
}

/** The parts named on the command line, or all. */
export async function runParts(
  parts: Record<string, () => Promise<void>>,
  usual = Object.keys(parts),
) {
  printMachine();
  const names = process.argv.length > 2 ? process.argv.slice(2) : usual;
  for (const name of names) {
    const part = parts[name];
    if (!part) throw new Error(`There is no part ${name}. Use ${Object.keys(parts).join(", ")}.`);
    await part();
  }
}
