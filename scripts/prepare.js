// Builds the package, from a fresh clone too: `npm test` and an install from git both start there.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

const run = (command) => execSync(command, { stdio: ["ignore", 2, 2] });

if (!existsSync("node_modules/typescript")) {
  run("npm ci --global=false --include=dev --ignore-scripts --no-audit --no-fund");
}
const isBuilt = existsSync("dist/src/cli/kb.js");
if (!isBuilt || !process.argv.includes("--if-unbuilt")) run("npm run build");
