import { withUnixNewlines } from "../core/document.js";
import { UnindexableError } from "../core/errors.js";

const BYTE_ORDER_MARKS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

/** UTF-8, or the UTF-16 that Excel and Notepad call "Unicode". */
export function decodeText(bytes: Uint8Array): string {
  const encoding = BYTE_ORDER_MARKS[Buffer.from(bytes.subarray(0, 2)).toString("hex")];
  const text = new TextDecoder(encoding).decode(bytes);
  if (text.includes("\0")) {
    throw new UnindexableError("The file has NUL bytes, so it is not text. Save it as UTF-8.");
  }
  return withUnixNewlines(text);
}
