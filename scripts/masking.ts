// Counts the spans that are masked in the public sets. With --list it prints each one in its line,
// to be read for false alarms. docs/credentials.md has the results.
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { findSecrets } from "../src/text/secrets/mask.js";
import { evalset, printTable } from "./support/bench.js";

const SETS = [
  "handbook-artsy",
  "handbook-tts",
  "runbooks-moj",
  "aws-docs",
  "mtrag-cloud",
  "clapnq",
  "scifact",
  "stard-zh",
];

function measure(set: string) {
  const { docs, questions } = evalset(set);
  const entries = readdirSync(docs, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile());
  const row = { Set: set, Pages: files.length, "Pages masked": 0, Spans: 0 };
  for (const file of files) {
    const path = join(file.parentPath, file.name);
    const text = readFileSync(path, "utf8");
    const spans = findSecrets(text);
    row["Pages masked"] += Math.sign(spans.length);
    row.Spans += spans.length;
    if (!process.argv.includes("--list")) continue;
    for (const { kind, start, end } of spans) {
      const before = text
        .slice(Math.max(start - 45, 0), start)
        .split("\n")
        .at(-1);
      const secret = text.slice(start, Math.min(end, start + 50)).replaceAll("\n", " ");
      console.log(`${set}/${relative(docs, path)}\t${kind}\t${before}«${secret}»`);
    }
  }
  const asked = questions.flatMap(({ question, evidence = [] }) => [question, ...evidence]);
  return { ...row, "Spans in questions and evidence": asked.flatMap(findSecrets).length };
}

printTable(SETS.map(measure));
