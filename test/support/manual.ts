import { spawn } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "./files.js";
import { ENV, follow, ROOT } from "./kb.js";

export const examplesIn = (page: string) =>
  [...readFileSync(join(ROOT, page), "utf8").matchAll(/```js\n(.*?)```/gs)].map((one) => one[1]!);

/** Runs a program in a folder that has the package installed. */
export function runProgram(files: Record<string, string>, ...args: string[]) {
  const cwd = tempDir(files);
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules/kb-mcp"));
  return follow(spawn(process.execPath, args, { cwd, env: ENV })).ended;
}
