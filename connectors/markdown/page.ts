import { posix } from "node:path";
import type { Document, Properties } from "../../src/core/document.js";
import { UnindexableError } from "../../src/core/errors.js";
import { headingsOf } from "../../src/core/markdown.js";
import { convertFile } from "../../src/kit/files.js";
import { githubAnchors } from "../../src/kit/headings.js";
import { descriptiveLines } from "./descriptive-lines.js";
import type { FileSnapshot } from "./file.js";
import { isMarkdown } from "./folder.js";
import { findBlock, parseFields } from "./front-matter.js";
import { inlineTags } from "./inline-tags.js";
import { dateIn, propertiesOf, tagsIn, valuesOf } from "./properties.js";
import { refuseMisplacedReaders } from "./readers.js";

type Page = Omit<Document, "id" | "version" | "access">;

interface Parts {
  /** The lines of the front matter that describe the page. */
  head: string;
  body: string;
  properties: Properties;
  warning?: string;
}

/** What the file itself says. */
export async function readPage(
  id: string,
  file: FileSnapshot,
  url: string,
  inVault: boolean,
): Promise<Page> {
  const path = id.split("/").slice(0, -1).map(withoutNotionId);
  const modifiedAt = file.modifiedAt.toISOString();
  if (!isMarkdown(id)) {
    const { title = nameOf(id), ...converted } = await convertFile(id, file.bytes(), url);
    refuseMisplacedReaders(converted.markdown, "converted");
    return { ...converted, title, url, path, tags: [], updatedAt: modifiedAt };
  }
  const { head, body, properties, warning } = splitFrontMatter(file.text());
  if (!(head + body).trim()) throw new UnindexableError("The file has no text.");
  const text = head.replace(/[^\n]+/g, "") + body;
  return {
    title: valuesOf(properties, "title").join(", ") || firstHeading(text) || nameOf(id),
    url,
    path,
    markdown: head + body,
    anchors: githubAnchors(text, url),
    tags: [...new Set([...tagsIn(properties), ...inlineTags(text, inVault)])],
    author: valuesOf(properties, "author", "authors").join(", ") || undefined,
    ...(head && { properties, frontMatterLines: head.split("\n").length }),
    updatedAt: modifiedAt,
    warning,
    ...dateIn(properties),
  };
}

function splitFrontMatter(text: string): Parts {
  const plain: Parts = { head: "", body: text, properties: {} };
  const block = findBlock(text);
  if (!block) return plain;
  const fields = parseFields(block);
  if (typeof fields === "string") {
    // Dashes with no key after them are a rule above ordinary text.
    const hasKeys = /^\s*[\w-]+[ \t]*[:=]/.test(block.source);
    return hasKeys ? { ...plain, warning: `Its front matter is read as text: ${fields}.` } : plain;
  }
  const properties = propertiesOf(fields);
  const head = descriptiveLines(block, properties);
  return { head, body: text.slice(block.raw.length), properties };
}

function firstHeading(markdown: string): string | undefined {
  return headingsOf(markdown).find(({ level, text }) => level === 1 && text)?.text;
}

function nameOf(id: string): string {
  return withoutNotionId(posix.parse(id).name);
}

/** A Notion export ends each name with the page's id. */
function withoutNotionId(name: string): string {
  return name.replace(/ [0-9a-f]{32}$/, "");
}
