import { existsSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { digest, sha256Of } from "./file-facts.js";
import { folderOf, isWellFormed } from "./folder.js";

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

/** The default models. Whatever the hub or a mirror serves later, only these bytes are accepted. */
export const PINNED = new Map<string, Manifest>([
  [
    "Xenova/all-MiniLM-L6-v2",
    {
      revision: "751bff37182d3f1213fa05d7196b954e230abad9",
      files: [
        { path: "config.json", size: 650, hash: "72147e4ff4426ebedbfa2146c4a0999def51a313" },
        { path: "tokenizer.json", size: 711661, hash: "c17ed520ed8438736732a54957a69306b8822215" },
        {
          path: "tokenizer_config.json",
          size: 366,
          hash: "37fca74771bc76a8e01178ce3a6055a0995f8093",
        },
        {
          path: "onnx/model_quantized.onnx",
          size: 22972370,
          hash: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        },
      ],
    },
  ],
  [
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    {
      revision: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
      files: [
        { path: "config.json", size: 794, hash: "88bc4f74b33a2073abc9a66cb532b889448ac3ed" },
        { path: "tokenizer.json", size: 711396, hash: "688882a79f44442ddc1f60d70334a7ff5df0fb47" },
        {
          path: "tokenizer_config.json",
          size: 1330,
          hash: "a2435fedfac32b9ad70f052d4f84007730cd3109",
        },
        {
          path: "model.safetensors",
          size: 90870598,
          hash: "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
        },
      ],
    },
  ],
]);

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
