import { messageOf } from "../core/errors.js";
import type { Logger } from "../core/log.js";

export const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"];

/** Page text must not move the cursor, retitle the window or reverse a line. */
const CONTROL = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

export function printable(text: string): string {
  return text.replace(CONTROL, "\ufffd");
}

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** JSON escapes most controls by itself. The rest are escaped too, which changes no value. */
function printJson(value: unknown): void {
  const escaped = (control: string): string =>
    `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
  process.stdout.write(`${JSON.stringify(value, null, 2).replace(CONTROL, escaped)}\n`);
}

export function show<Result>(
  { json }: { json?: boolean },
  result: Result,
  render: (result: Result) => string,
): void {
  if (json) printJson(result);
  else print(render(result));
}

/** Plain lines on standard error. */
export function terminalLog(level: string): Logger {
  const method = (name: keyof Logger): Logger[typeof name] => {
    if (LOG_LEVELS.indexOf(name) < LOG_LEVELS.indexOf(level)) return () => {};
    return ({ err, ...fields }, message) => {
      const facts = Object.entries(fields).map(([key, value]) => `${key}=${value}`);
      const cause = err ? `: ${level === "debug" ? (err as Error).stack : messageOf(err)}` : "";
      const label = name === "info" ? "" : `${name}: `;
      const details = facts.length > 0 ? ` (${facts.join(" ")})` : "";
      process.stderr.write(`${printable(label + message + cause + details)}\n`);
    };
  };
  return {
    debug: method("debug"),
    info: method("info"),
    warn: method("warn"),
    error: method("error"),
  };
}

/** Aborts on the first Ctrl-C or SIGTERM. A second one ends the process at once. */
export function interruption(): AbortController {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => controller.abort());
  return controller;
}
