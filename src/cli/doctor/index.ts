import { loadConfig } from "../../config/config.js";
import { messageOf } from "../../core/errors.js";
import { InferencePool } from "../../models/inference.js";
import type { GlobalOptions } from "../options.js";
import { print, terminalLog } from "../terminal.js";
import type { Check } from "./check.js";
import { modelChecks } from "./models.js";
import { signInChecks } from "./sign-in.js";
import { checkSource } from "./source.js";
import { checkStore } from "./store.js";

export async function run(options: GlobalOptions): Promise<boolean> {
  const config = await loadConfig(options);
  const log = terminalLog(options.logLevel);
  const pool = new InferencePool("questions");
  const checks: Check[] = [
    ["configuration", async () => config.origin.config ?? `the folder ${config.origin.dir}`],
    ...modelChecks(config, pool, log),
    ["store", () => checkStore(config)],
    ...config.sources.map(
      (one): Check => [`source ${one.name}`, (remarks) => checkSource(config, one, remarks)],
    ),
    ...(await signInChecks(config)),
  ];

  let isHealthy = true;
  for (const check of checks) {
    if (!(await perform(check))) isHealthy = false;
  }
  pool.close();
  return isHealthy;
}

async function perform([subject, check]: Check): Promise<boolean> {
  const lines = new Set<string>();
  let passed = true;
  try {
    const found = await check({
      note: (message) => lines.add(`      ${message}`),
      warn: (message) => lines.add(`warn  ${subject}: ${message}`),
    });
    print(`ok    ${subject}: ${found}`);
  } catch (error) {
    passed = false;
    print(`FAIL  ${subject}: ${messageOf(error)}`);
  }
  for (const line of lines) print(line);
  return passed;
}
