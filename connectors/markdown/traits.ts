import { existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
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

/** Remembers traits by a file's content, since decoding would be most of a listing. */
export class TraitsCache {
  readonly #path: string;
  readonly #context: ConnectorContext;
  #known: Record<string, Traits> = {};
  readonly #seen: Record<string, Traits> = {};

  constructor(context: ConnectorContext) {
    this.#context = context;
    // Another release may find what this one does not.
    this.#path = join(context.cacheDir, `traits-${VERSION}-${CONVERSION_VERSION}.json`);
  }

  async load(): Promise<void> {
    if (!existsSync(this.#path)) return;
    await this.#attempt(async () => {
      this.#known = { ...JSON.parse(await readFile(this.#path, "utf8")) };
    });
  }

  traitsOf(file: SourceFile): Traits {
    const key = `${file.format.type} ${file.version}`;
    const traits = this.#known[key] ?? traitsOf(file);
    if (file.bytes) this.#seen[key] = traits;
    return traits;
  }

  async save(): Promise<void> {
    if (Object.keys(this.#seen).every((key) => key in this.#known)) return;
    await this.#attempt(async () => {
      await mkdir(dirname(this.#path), { recursive: true, mode: 0o700 });
      await writeFileAtomic(this.#path, JSON.stringify(this.#seen), { mode: 0o600 });
    });
  }

  /** It is only a cache, and must not hold up a change of access. */
  #attempt(work: () => Promise<void>): Promise<void> {
    return work().catch((error) => this.#context.warn(`Listing is slower: ${messageOf(error)}`));
  }
}
