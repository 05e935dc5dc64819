// Builds the package. `npm install -g` of a git URL runs this without the build tools installed.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

const run = (command) => execSync(command, { stdio: ["ignore", 2, 2] });

if (!existsSync("node_modules/typescript"))
  run("npm ci --global=false --include=dev --ignore-scripts");
run("npm run build");
