import { type Access, OPEN } from "../../src/core/access.js";
import { withUnixNewlines } from "../../src/core/document.js";
import { UnindexableError } from "../../src/core/errors.js";
import { checkFileSize, MAX_FILE_BYTES } from "../../src/convert/files.js";
import { decodeText } from "../../src/text/decode.js";
import type { Change } from "../../src/kit/git/history.js";
import { readAccess } from "./readers.js";
import type { Format } from "./selection.js";

/** One look at a file, so that its version, readers and text all come from the same bytes. */
export interface SourceFile {
  format: Format;
  size: number;
  /** Up to its first "-" it follows the content alone, so that a moved file can be recognised. */
  version: string;
  /** Present if `isReadWhenListed`. */
  bytes?: Uint8Array;
  read(signal: AbortSignal): Promise<Uint8Array>;
  /** Its last commit, unless it has changed since. */
  change?: Change;
  /** ISO 8601. */
  modifiedAt: string;
  /** Whether it lies in an Obsidian vault. */
  inVault: boolean;
}

const utf8 = new TextDecoder("utf-8", { fatal: true });
const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\noid /;

/** The types in which people may have typed `readers`. */
function isMarkup(type: Format["type"]): type is "markdown" | "html" | "rst" | "asciidoc" {
  return type === "markdown" || type === "html" || type === "rst" || type === "asciidoc";
}

export function isReadWhenListed({ type }: Format, size: number): boolean {
  return isMarkup(type) && size <= MAX_FILE_BYTES;
}

export async function bytesOf(file: SourceFile, signal: AbortSignal): Promise<Uint8Array> {
  checkFileSize(file.size);
  const bytes = file.bytes ?? (await file.read(signal));
  if (!LFS_POINTER.test(new TextDecoder().decode(bytes.subarray(0, 60)))) return bytes;
  throw new UnindexableError(
    "The file is only a pointer to Git LFS. Index a checkout in which git lfs pull has run.",
  );
}

/** With LF line ends and no byte order mark. */
export function textOf(bytes: Uint8Array): string {
  // UTF-16 without its mark is valid UTF-8, but full of NULs.
  if (bytes.includes(0)) {
    throw new UnindexableError("The file has NUL bytes: it is UTF-16 or binary. Save it as UTF-8.");
  }
  try {
    return withUnixNewlines(utf8.decode(bytes));
  } catch (cause) {
    throw new UnindexableError("The file is not UTF-8 text. Save it as UTF-8.", { cause });
  }
}

/** What the file itself says of its readers. */
export function ownAccess({ format: { type }, size, bytes }: SourceFile): Access {
  if (!isMarkup(type)) return OPEN;
  checkFileSize(size);
  if (bytes && type === "markdown") return readAccess(textOf(bytes), type);
  return readAccess(decodeText(bytes ?? new Uint8Array()), type);
}
