import { createRequire } from "node:module";
import type Iconv from "iconv-lite";
import type * as Jschardet from "jschardet";
import { withUnixNewlines } from "../core/document.js";
import { UnindexableError } from "../core/errors.js";

/** Both libraries are slow to load, and a sync with nothing to read needs neither. */
const require = createRequire(import.meta.url);

/** What editors and office programs write. Among all encodings, a short file is often misjudged. */
const includeEncodings = [
  ...["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"],
  ...["cp1252", "cp1251", "gb18030", "big5", "cp932", "cp949"],
];

export const UNDECODED =
  "Some characters could not be decoded, and show as replacement characters.";

/** The library names none for what starts like a picture, as a page on "BMW" does. */
export function encodingOf(bytes: Uint8Array): string {
  const { chardet }: typeof Jschardet = require("jschardet");
  const { encoding } = chardet.detect(bytes, { includeEncodings, maxBytes: bytes.length + 1 });
  return encoding?.replace("-SIG", "") ?? "utf-8";
}

/** A file's text, with LF line ends and no byte order mark. */
export function decodeText(bytes: Uint8Array): string {
  const iconv: typeof Iconv = require("iconv-lite");
  const text = iconv.decode(Buffer.from(bytes), encodingOf(bytes));
  if (text.includes("\0")) {
    throw new UnindexableError("The file has NUL bytes, so it is not text. Save it as UTF-8.");
  }
  return withUnixNewlines(text);
}
