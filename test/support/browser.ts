import { existsSync } from "node:fs";
import { chromium } from "playwright-core";

export const CHROMIUM = [
  process.env.KB_CHROMIUM,
  "/usr/bin/chromium",
  "/usr/bin/google-chrome",
].find((path) => path && existsSync(path));

/** Chromium's sandbox does not run as root. It can look up no name, so it reaches loopback only. */
export function launchChromium() {
  return chromium.launch({
    executablePath: CHROMIUM,
    chromiumSandbox: process.getuid?.() !== 0,
    args: ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
}
