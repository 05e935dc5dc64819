import type { Anchor } from "../core/document.js";
import { UnindexableError } from "../core/errors.js";
import { type FileType, fileTypeOf } from "./file-types.js";

export { FILE_TYPE_NAMES, FILE_TYPES, type FileType, fileTypeOf } from "./file-types.js";

export const MAX_FILE_BYTES = 25 * 2 ** 20;

export interface ConvertedFile {
  /** Absent if the file names none. */
  title?: string;
  /** Who edited it last, if the file says. */
  author?: string;
  markdown: string;
  anchors: Anchor[];
  /** What could not be read, and the remedy. Pass it on as the document's `warning`. */
  warning?: string;
}

export interface ConvertOptions {
  /** Read the file as this type, whatever its name says. */
  type?: FileType;
}

type Converter = (bytes: Uint8Array, url: string) => ConvertedFile | Promise<ConvertedFile>;

/** Each library is large, and is loaded by the first file that needs it. */
const CONVERTERS = new Map<FileType | undefined, () => Promise<Converter>>([
  ["pdf", async () => (await import("./pdf.js")).convertPdf],
  ["docx", async () => (await import("./docx.js")).convertDocx],
  ["html", async () => (await import("./html-page.js")).convertHtml],
]);

export function isConvertible(name: string): boolean {
  return CONVERTERS.has(fileTypeOf(name));
}

/** Call it before reading or downloading a file whose size is known. */
export function checkFileSize(size: number, limit: number = MAX_FILE_BYTES): void {
  if (size === 0) throw new UnindexableError("The file is empty.");
  if (size <= limit) return;
  throw new UnindexableError(`The file is larger than ${limit / 2 ** 20} MB. Split it up.`);
}

/** Throws `UnindexableError` for a file that is empty, scanned, encrypted, broken or too large. */
export async function convertFile(
  name: string,
  bytes: Uint8Array,
  url: string,
  { type = fileTypeOf(name) }: ConvertOptions = {},
): Promise<ConvertedFile> {
  const load = CONVERTERS.get(type);
  if (!load) throw new UnindexableError("Only PDF, DOCX and HTML files can be converted.");
  checkFileSize(bytes.length);
  const convert = await load();
  const converted = await convert(bytes, url);
  if (!converted.markdown.trim()) throw new UnindexableError("The file has no text.");
  return converted;
}
