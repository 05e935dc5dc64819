import type { ConvertedFile } from "./files.js";
import { htmlToMarkdown } from "./html.js";
import { parseHtml } from "./html-parse.js";

export function convertHtml(bytes: Uint8Array): ConvertedFile {
  const $ = parseHtml(bytes);
  const title = $("title").first().text().trim() || undefined;
  return { title, markdown: htmlToMarkdown($.html()), anchors: [] };
}
