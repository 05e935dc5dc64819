import { posix } from "node:path";
import { OPEN } from "../../src/core/access.js";
import type { Document } from "../../src/core/document.js";
import { UnindexableError } from "../../src/core/errors.js";
import { headingsOf } from "../../src/core/markdown.js";
import { convertFile } from "../../src/kit/files.js";
import { githubAnchors } from "../../src/kit/headings.js";
import type { FileSnapshot } from "./file.js";
import { isMarkdown } from "./folder.js";
import { readFrontMatter } from "./front-matter.js";

type Page = Omit<Document, "id" | "version">;

/** What the file itself says, of its readers too. */
export async function readPage(id: string, file: FileSnapshot, url: string): Promise<Page> {
  const modifiedAt = file.modifiedAt.toISOString();
  if (!isMarkdown(id)) {
    const { title = nameOf(id), markdown, anchors } = await convertFile(id, file.bytes(), url);
    return { title, url, markdown, anchors, access: OPEN, tags: [], updatedAt: modifiedAt };
  }
  const { title, updatedAt = modifiedAt, ...page } = readFrontMatter(file.text());
  if (!page.markdown.trim()) throw new UnindexableError("The file has no text.");
  return {
    ...page,
    title: title ?? firstHeading(page.markdown) ?? nameOf(id),
    url,
    anchors: githubAnchors(page.markdown, url),
    updatedAt,
  };
}

function firstHeading(markdown: string): string | undefined {
  return headingsOf(markdown).find(({ level, text }) => level === 1 && text)?.text;
}

/** A Notion export ends each name with the page's id. */
function nameOf(id: string): string {
  return posix.parse(id).name.replace(/ [0-9a-f]{32}$/, "");
}
