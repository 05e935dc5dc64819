import { existsSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { digest, sha256Of } from "./file-facts.js";
import { folderOf, isWellFormed } from "./folder.js";
import { PINNED } from "./pinned.js";

export interface HubFile {
  path: string;
  size: number;
  /** As the hub lists it: SHA-256 for a large file, and git's SHA-1 for a small one. */
  hash: string;
}

/** What a model's folder in the cache should hold. */
export interface Manifest {
  /** The commit on the hub. */
  revision: string;
  files: HubFile[];
}

export const MANIFEST = "kb-manifest.json";

/** Absent for a model that version 0.1 downloaded, or that someone copied into the cache. */
export async function manifestOf(model: string): Promise<Manifest | undefined> {
  const pinned = PINNED.get(model);
  if (pinned) return pinned;
  const path = join(folderOf(model), MANIFEST);
  const isReadable = existsSync(path) && (await isWellFormed(path));
  return isReadable ? JSON.parse(await readFile(path, "utf8")) : undefined;
}

export function saveManifest(model: string, manifest: Manifest): Promise<void> {
  return writeFileAtomic(join(folderOf(model), MANIFEST), JSON.stringify(manifest, null, 2));
}

export async function hasContent(
  path: string,
  { size, hash }: HubFile,
  sha256 = sha256Of,
): Promise<boolean> {
  if (statSync(path, { throwIfNoEntry: false })?.size !== size) return false;
  const actual = hash.length === 64 ? sha256(path) : digest(path, "sha1", `blob ${size}\0`);
  return (await actual) === hash;
}
