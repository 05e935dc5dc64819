import { mkdir, readFile, rm } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import lockfile from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";
import { codeOf, KbError, rethrowUnless } from "../core/errors.js";

export interface Holder {
  pid: number;
  host: string;
  since: string;
}

/** Either the right to write, or word of who has it. */
export type LockAttempt = { release(): Promise<void> } | { heldBy: Holder | undefined };

/** A holder that has not shown life for this long is taken to be dead. */
export const STALE_MS = 30_000;

export function thisProcess(): Holder {
  return { pid: process.pid, host: hostname(), since: new Date().toISOString() };
}

export function lostLock(): KbError {
  return new KbError("This sync lost the store's lock, perhaps while suspended. Run it again.");
}

/** The writer's lock on a local store. `onLost` is called if another process takes it over. */
export async function tryFolderLock(
  folder: string,
  onLost: (error: KbError) => void,
): Promise<LockAttempt> {
  await mkdir(folder, { recursive: true });
  const note = join(folder, "writer.json");
  const lockfilePath = join(folder, "writer.lock");
  const holder = await readHolder(note);
  if (holder && hasEnded(holder)) {
    // Whoever removes the note is the one to remove the lock, so two waiters cannot both do it.
    const removed = await rm(note).then(
      () => true,
      (error) => rethrowUnless("ENOENT", error),
    );
    if (removed) await rm(lockfilePath, { recursive: true, force: true });
  }

  const options = {
    lockfilePath,
    stale: STALE_MS,
    update: 3000,
    onCompromised: () => onLost(lostLock()),
  };
  const unlock = await lockfile
    .lock(folder, options)
    .catch((error) => rethrowUnless("ELOCKED", error));
  if (!unlock) return { heldBy: holder };
  const release = async (): Promise<void> => {
    await rm(note, { force: true });
    await unlock().catch((error) => rethrowUnless("ERELEASED", error));
  };
  try {
    await writeFileAtomic(note, JSON.stringify(thisProcess()));
  } catch (error) {
    await release();
    throw error;
  }
  return { release };
}

async function readHolder(note: string): Promise<Holder | undefined> {
  const text = await readFile(note, "utf8").catch((error) => rethrowUnless("ENOENT", error));
  return text ? JSON.parse(text) : undefined;
}

export function hasEnded({ pid, host }: Holder): boolean {
  if (host !== hostname()) return false;
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}
