// The CPU that a sync's model processes get beside two busy processes. It reads Linux's /proc.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { evalset, folderSource, printMachine, printTable, writeConfig } from "./support/bench.js";
import { scratch } from "./support/corpus.js";
import { descendantsOf, startKb, until } from "./support/processes.js";

const SECONDS = Number(process.argv[2] ?? 20);
const TICKS_PER_SECOND = 100;
const COMMANDS = { "kb sync": ["sync"], "A server's own": ["serve", "--http", "0"] };

function cpuSeconds(pid: number) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)!.split(" ");
  const [user, system] = fields.slice(11, 13).map(Number);
  return (user! + system!) / TICKS_PER_SECOND;
}

/** Each process's share of one core over the next seconds. */
async function shares(pids: number[]) {
  const before = pids.map(cpuSeconds);
  await sleep(SECONDS * 1000);
  const used = pids.map((pid, index) => cpuSeconds(pid) - before[index]!);
  return used.map((seconds) => `${Math.round((100 * seconds) / SECONDS)}%`).join(", ");
}

printMachine();
const rows = [];
for (const [name, args] of Object.entries(COMMANDS)) {
  scratch();
  const sync = startKb(writeConfig("scratch", folderSource(evalset("scifact").docs)), ...args);
  const models = () =>
    descendantsOf(sync.child)
      .filter(({ command }) => command.includes("inference-process"))
      // A server's direct children are its models for questions.
      .filter(({ parent }) => args[0] === "sync" || parent !== sync.child.pid)
      .map(({ pid }) => pid);
  const busy = [];
  try {
    await until(() => models().length > 0, 500);
    await sleep(5000);
    busy.push(...[1, 2].map(() => spawn(process.execPath, ["--eval", "for (;;);"])));
    const [own, others] = await Promise.all([
      shares(models()),
      shares(busy.map(({ pid }) => pid!)),
    ]);
    rows.push({ Sync: name, "Its model processes": own, "The busy processes": others });
  } finally {
    for (const child of busy) child.kill();
    await sync.stop();
  }
}
printTable(rows);
