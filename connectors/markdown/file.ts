import { readFileSync, statSync } from "node:fs";
import { type Access, OPEN } from "../../src/core/access.js";
import { withUnixNewlines } from "../../src/core/document.js";
import { UnindexableError } from "../../src/core/errors.js";
import { fingerprint } from "../../src/core/hash.js";
import { checkFileSize, MAX_FILE_BYTES } from "../../src/kit/files.js";
import { isMarkdown } from "./folder.js";
import { readAccess } from "./front-matter.js";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** One look at a file, so that its version, readers and text all come from the same bytes. */
export class FileSnapshot {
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
    this.version = this.#bytes ? fingerprint(this.#bytes) : `${size}-${mtimeMs}-${ctimeMs}`;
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
    return isMarkdown(this.#path) ? readAccess(this.text()) : OPEN;
  }
}
