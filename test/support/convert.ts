import { convert } from "../../src/convert/convert.js";
import type { FileType } from "../../src/convert/file-types.js";

export const FILE_URL = "https://files.example.com/f";

/** In this process, to spare each test file the start of another. */
export function converted(type: FileType, content: string | Uint8Array) {
  return convert({ type, bytes: Buffer.from(content), url: FILE_URL });
}

export async function markdownOf(type: FileType, content: string | Uint8Array) {
  return (await converted(type, content)).markdown.trim();
}
