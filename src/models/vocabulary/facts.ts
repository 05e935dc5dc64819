// What is needed of a model's vocabulary. Only a process of its own ever reads a large one.

import { statSync } from "node:fs";
import { join } from "node:path";
import type { ScriptSupport } from "../../core/scripts.js";
import { fileFact } from "../cache/file-facts.js";
import { prepare } from "../preparation.js";
import type { PackedTokenizer } from "./packed-tokenizer.js";
import { readScripts } from "./tokens.js";

/** English vocabularies are mostly smaller, and multilingual ones several times as large. */
const LARGE_BYTES = 2_500_000;
/** Raise it when the packed form or the library changes. */
const PACKING_VERSION = 1;

function fileIn(folder: string): string {
  return join(folder, "tokenizer.json");
}

function isLarge(folder: string): boolean {
  return statSync(fileIn(folder)).size >= LARGE_BYTES;
}

export async function scriptsIn(folder: string): Promise<ScriptSupport> {
  if (!isLarge(folder)) return readScripts(folder);
  return fileFact(fileIn(folder), "scripts", () => prepare("readScripts", folder));
}

/** Absent for a small vocabulary, which loads quickly as it is. */
export async function packedTokenizer(folder: string): Promise<PackedTokenizer | undefined> {
  if (!isLarge(folder)) return undefined;
  return fileFact(fileIn(folder), `packed-v${PACKING_VERSION}`, () => prepare("pack", folder));
}
