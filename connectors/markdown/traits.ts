import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { CONVERSION_VERSION } from "../../src/convert/converted-file.js";
import { checkFileSize } from "../../src/convert/files.js";
import { type Access, OPEN } from "../../src/core/access.js";
import type { ConnectorContext } from "../../src/core/connector.js";
import { messageOf } from "../../src/core/errors.js";
import { VERSION } from "../../src/system/version.js";
import { decodeText } from "../../src/text/decode.js";
import { isMarkup, type SourceFile } from "./file.js";
import { readAccess } from "./readers.js";

/** What a listing has to know of a file's text. */
export interface Traits {
  /** What the file itself says of its readers. */
  access: Access;
  /** It has what Obsidian would hide. */
  hasMarks?: boolean;
}

/** Throws `UnindexableError` if the file tries to name its readers and fails. */
export function traitsOf({ format: { type }, size, bytes }: SourceFile): Traits {
  if (!isMarkup(type)) return { access: OPEN };
  checkFileSize(size);
  const text = decodeText(bytes as Uint8Array);
  const access = readAccess(text, type === "text" ? "markdown" : type);
  return { access, hasMarks: type === "markdown" && /%%| \^[\w-]+$/m.test(text) };
}

/** Remembers the files that have no traits, which most have not, since decoding is most of a listing. */
export class PlainFiles {
  readonly #path: string;
  readonly #complain: (error: unknown) => void;
  readonly #known: Set<string>;
  readonly #seen = new Set<string>();

  private constructor(path: string, known: string[], complain: (error: unknown) => void) {
    this.#complain = complain;
    this.#path = path;
    this.#known = new Set(known);
  }

  /** Another release may find what this one does not. A line that a crash cut short matches no file. */
  static async load({ cacheDir, warn }: ConnectorContext): Promise<PlainFiles> {
    const path = join(cacheDir, `plain-files-${VERSION}-${CONVERSION_VERSION}.txt`);
    // It is only a cache, and must not hold up a change of access.
    const complain = (error: unknown): void => warn(`Listings will be slower: ${messageOf(error)}`);
    const text = existsSync(path) ? await readFile(path, "utf8").catch(complain) : "";
    return new PlainFiles(path, text?.split("\n") ?? [], complain);
  }

  traitsOf(file: SourceFile): Traits {
    const key = `${file.format.type} ${file.version}`;
    const traits = this.#known.has(key) ? { access: OPEN } : traitsOf(file);
    const isPlain = traits.access.length === 0 && !traits.hasMarks;
    if (isPlain && file.bytes) this.#seen.add(key);
    return traits;
  }

  async save(): Promise<void> {
    if ([...this.#seen].every((key) => this.#known.has(key))) return;
    await mkdir(dirname(this.#path), { recursive: true, mode: 0o700 })
      .then(() => writeFile(this.#path, [...this.#seen].join("\n")))
      .catch(this.#complain);
  }
}
