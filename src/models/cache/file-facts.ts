import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, readFile, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import writeFileAtomic from "write-file-atomic";
import { fingerprint } from "../../core/hash.js";
import { cachePath } from "../../system/paths.js";

export function modelCache(): string {
  return resolve(process.env.KB_MODEL_DIR || cachePath("models"));
}

interface Note<Fact> {
  stamp: string;
  fact: Fact;
}

const inMemory = new Map<string, Note<unknown>>();

/** A fact that takes reading a large file. It is noted in the cache until the file changes. */
export async function fileFact<Fact>(
  path: string,
  name: string,
  compute: () => Promise<Fact>,
): Promise<Fact> {
  const { size, mtimeMs, ctimeMs } = await stat(path);
  const stamp = `${size} ${mtimeMs} ${ctimeMs}`;
  const file = join(modelCache(), ".facts", `${fingerprint(path)}.${name}.json`);
  // A note only saves time, so one that is missing, broken or on a read-only disk is no fault.
  const stored = (): Promise<Note<Fact> | undefined> =>
    readFile(file, "utf8")
      .then(JSON.parse)
      .catch(() => undefined);
  let note = (inMemory.get(file) as Note<Fact> | undefined) ?? (await stored());
  if (note?.stamp !== stamp) {
    note = { stamp, fact: await compute() };
    await mkdir(dirname(file), { recursive: true })
      .then(() => writeFileAtomic(file, JSON.stringify(note), { fsync: false }))
      .catch(() => undefined);
  }
  inMemory.set(file, note);
  return note.fact;
}

export function sha256Of(path: string): Promise<string> {
  return fileFact(path, "sha256", () => digest(path, "sha256"));
}

export async function digest(path: string, algorithm: string, prefix = ""): Promise<string> {
  const hash = createHash(algorithm).update(prefix);
  await pipeline(createReadStream(path), hash);
  return hash.digest("hex");
}
