import { type Stats, statSync } from "node:fs";
import { relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type FSWatcher, watch } from "chokidar";
import type { Hint } from "../../src/core/connector.js";
import { messageOf } from "../../src/core/errors.js";
import { type Folder, idOf } from "./folder.js";
import type { Listener } from "./origin.js";

const ROOT_CHECK_MS = 500;

export async function watchFolder(
  folder: Folder,
  listener: Listener,
  signal: AbortSignal,
): Promise<void> {
  const warn = (error: unknown): void =>
    listener.warn(
      `Changes in ${folder.path} may be missed (${messageOf(error)}). Give the source a schedule.`,
    );
  let watched = identityOf(folder.path);
  let watcher = watched ? await startWatcher(folder, listener.changed, warn) : undefined;

  async function restart(): Promise<void> {
    watcher = await startWatcher(folder, listener.changed, warn);
  }

  /** A folder may appear late, and a watcher stays with the old one when a build replaces it. */
  async function followRoot(): Promise<void> {
    while (!signal.aborted) {
      await sleep(ROOT_CHECK_MS);
      const current = identityOf(folder.path);
      if (current === watched) continue;
      watched = current;
      await watcher?.close();
      if (current) await restart().catch(warn);
      if (!signal.aborted) listener.changed("everything");
    }
  }

  signal.addEventListener("abort", () => watcher?.close().catch(warn), { once: true });
  followRoot()
    .catch(warn)
    .then(() => watcher?.close())
    .catch(warn);
}

/** A new folder often gets the inode of the one just removed, so its birth time counts too. */
function identityOf(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && `${stats.dev}:${stats.ino}:${stats.birthtimeMs}`;
}

async function startWatcher(
  folder: Folder,
  changed: (hint: Hint) => void,
  warn: (error: unknown) => void,
): Promise<FSWatcher> {
  const root = folder.root();

  function isIgnored(path: string, stats?: Stats): boolean {
    const id = idOf(relative(root, path));
    if (id === "") return false;
    return stats?.isFile() ? !folder.selection.chooses(id) : folder.selection.skips(id);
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
  watcher.on("error", warn);
  await new Promise<void>((resolve) => watcher.once("ready", resolve));
  return watcher;
}
