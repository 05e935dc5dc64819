import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { fingerprint } from "../../src/core/hash.js";
import { isReadWhenListed, type SourceFile } from "./file.js";
import type { Format } from "./selection.js";

type Content = Pick<SourceFile, "size" | "version" | "bytes" | "modifiedAt">;

/** A ZIP archive ends with the checksums of its parts, and a PDF with its id and offsets. */
const END_BYTES = 4096;

/** What a file on this machine holds. It is opened once, since system calls are most of a listing. */
export function contentOf(path: string, format: Format): Content {
  const descriptor = openSync(path, "r");
  try {
    const { size, mtime, mtimeMs, ctimeMs } = fstatSync(descriptor);
    const modifiedAt = mtime.getTime();
    if (isReadWhenListed(format, size)) {
      const bytes = bytesBetween(descriptor, 0, size);
      return { size: bytes.length, version: fingerprint(bytes), bytes, modifiedAt };
    }
    // Others are too large to read on every sync. The ctime shows an edit that kept the mtime.
    const end = bytesBetween(descriptor, Math.max(0, size - END_BYTES), size);
    const hash = fingerprint(Buffer.concat([end, Buffer.from(String(size))]));
    return { size, version: `${hash}-${mtimeMs}-${ctimeMs}`, modifiedAt };
  } finally {
    closeSync(descriptor);
  }
}

/** Fewer if the file has been cut short meanwhile. */
function bytesBetween(descriptor: number, start: number, end: number): Buffer {
  const bytes = Buffer.allocUnsafe(end - start);
  for (let length = 0; length < bytes.length; ) {
    const count = readSync(descriptor, bytes, length, bytes.length - length, start + length);
    if (count === 0) return bytes.subarray(0, length);
    length += count;
  }
  return bytes;
}
