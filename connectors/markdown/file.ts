import { closeSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { type Access, OPEN } from "../../src/core/access.js";
import { withUnixNewlines } from "../../src/core/document.js";
import { UnindexableError } from "../../src/core/errors.js";
import { fingerprint } from "../../src/core/hash.js";
import { checkFileSize, MAX_FILE_BYTES } from "../../src/kit/files.js";
import { isMarkdown } from "./folder.js";
import { readAccess } from "./readers.js";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** One look at a file, so that its version, readers and text all come from the same bytes. */
export class FileSnapshot {
  /** Up to its first "-" it follows the content alone, so that a moved file can be recognised. */
  readonly version: string;
  readonly modifiedAt: Date;
  readonly #path: string;
  readonly #size: number;
  readonly #bytes?: Uint8Array;

  constructor(path: string) {
    const { size, mtime, mtimeMs, ctimeMs } = statSync(path);
    // These are too large to read on every sync. The ctime shows an edit that kept the mtime.
    const isLarge = size > MAX_FILE_BYTES || /\.(pdf|docx)$/i.test(path);
    this.#path = path;
    this.#size = size;
    this.#bytes = isLarge ? undefined : readFileSync(path);
    this.version = this.#bytes
      ? fingerprint(this.#bytes)
      : `${fingerprintOfEnd(path, size)}-${mtimeMs}-${ctimeMs}`;
    this.modifiedAt = mtime;
  }

  bytes(): Uint8Array {
    checkFileSize(this.#bytes?.length ?? this.#size);
    return this.#bytes ?? readFileSync(this.#path);
  }

  /** With LF line ends and no byte order mark. */
  text(): string {
    const bytes = this.bytes();
    // UTF-16 without its mark is valid UTF-8, but full of NULs.
    if (bytes.includes(0)) {
      throw new UnindexableError(
        "The file has NUL bytes: it is UTF-16 or binary. Save it as UTF-8.",
      );
    }
    try {
      return withUnixNewlines(utf8.decode(bytes));
    } catch (cause) {
      throw new UnindexableError("The file is not UTF-8 text. Save it as UTF-8.", { cause });
    }
  }

  access(): Access {
    if (isMarkdown(this.#path)) return readAccess(this.text(), "markdown");
    if (!/\.html?$/i.test(this.#path)) return OPEN;
    return readAccess(withUnixNewlines(new TextDecoder().decode(this.bytes())), "html");
  }
}

/** A ZIP archive ends with the checksums of its parts, and a PDF with its id and offsets. */
function fingerprintOfEnd(path: string, size: number): string {
  const end = Buffer.alloc(Math.min(size, 4096));
  const descriptor = openSync(path, "r");
  try {
    readSync(descriptor, end, { position: size - end.length });
  } finally {
    closeSync(descriptor);
  }
  return fingerprint(Buffer.concat([end, Buffer.from(String(size))]));
}
