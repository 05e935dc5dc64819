import type { Stats } from "node:fs";
import { relative } from "node:path";
import { watch } from "chokidar";
import type { Hint } from "../../src/core/connector.js";
import { messageOf } from "../../src/core/errors.js";
import { type Folder, idOf } from "./folder.js";

export async function watchFolder(
  folder: Folder,
  changed: (hint: Hint) => void,
  warn: (message: string) => void,
  signal: AbortSignal,
): Promise<void> {
  if (signal.aborted) return;
  const root = folder.root();

  function isIgnored(path: string, stats?: Stats): boolean {
    const id = idOf(relative(root, path));
    if (id === "") return false;
    return stats?.isFile() ? !folder.chooses(id) : folder.skips(id);
  }

  const watcher = watch(root, {
    ignored: isIgnored,
    ignoreInitial: true,
    followSymlinks: false,
    // Without it, chokidar drops a write that comes within 50 ms of another.
    awaitWriteFinish: { stabilityThreshold: 100, pollInterval: 25 },
  });
  watcher.on("all", (event, path) => {
    const isFolder = event === "addDir" || event === "unlinkDir";
    changed(isFolder ? "everything" : [idOf(relative(root, path))]);
  });
  watcher.on("error", (error) => {
    warn(`Changes in ${root} may be missed (${messageOf(error)}). Give the source a schedule.`);
  });
  await new Promise<void>((resolve) => {
    watcher.once("ready", resolve);
    signal.addEventListener("abort", () => resolve(watcher.close()), { once: true });
  });
}
