import type { Document } from "../../src/core/document.js";
import { UnindexableError } from "../../src/core/errors.js";
import { shownMarkdown } from "../../src/text/markdown/shown.js";
import { headingsOf, unescapeEntities } from "../../src/text/markdown/headings.js";
import { convertFile } from "../../src/convert/files.js";
import { dateIn, tagsIn, valuesOf } from "../../src/text/markdown/front-matter/properties.js";
import { splitFrontMatter } from "../../src/text/markdown/front-matter/split.js";
import { githubAnchors } from "../../src/text/markdown/anchors.js";
import { type Addresses, stemOf } from "./addresses.js";
import { bytesOf, type SourceFile, textOf } from "./file.js";
import { inlineTags } from "./inline-tags.js";
import { extraLinks } from "./links.js";
import { refuseMisplacedReaders } from "./readers.js";

type Page = Omit<Document, "id" | "version" | "access">;

/** What the file itself says. Its place and its history fill the gaps. */
type Content = Pick<Page, "url" | "markdown" | "anchors"> & Partial<Page>;

export async function readPage(
  id: string,
  file: SourceFile,
  addresses: Addresses,
  signal: AbortSignal,
): Promise<Page> {
  const { format, change, modifiedAt } = file;
  const bytes = await bytesOf(file, signal);
  let content: Content;
  if (format.type === "markdown") content = readMarkdown(id, textOf(bytes), file, addresses);
  else {
    const url = addresses.urlOf(id, format);
    content = { ...(await convertFile(id, bytes, url, { type: format.type })), url };
    refuseMisplacedReaders(content.markdown, format.type === "ipynb" ? "notebook" : "converted");
  }
  return {
    ...content,
    title: content.title || withoutNotionId(stemOf(id, format)),
    path: id.split("/").slice(0, -1).map(withoutNotionId),
    tags: content.tags ?? [],
    author: change?.author || content.author,
    updatedAt: content.updatedAt ?? change?.updatedAt ?? modifiedAt,
  };
}

function readMarkdown(id: string, text: string, file: SourceFile, addresses: Addresses): Content {
  const { markdown, body, properties, frontMatterLines, warning } = splitFrontMatter(text);
  if (!markdown.trim()) throw new UnindexableError("The file has no text.");
  const url = addresses.urlOf(id, file.format, properties);
  // A heading or a tag inside a comment is none.
  const shown = shownMarkdown(body);
  const links = extraLinks(body, properties);
  return {
    title: shownTitle(valuesOf(properties, "title").join(", ")) || firstHeading(shown),
    url,
    markdown,
    anchors: githubAnchors(shown, url),
    tags: [...new Set([...tagsIn(properties), ...inlineTags(shown, file.inVault)])],
    author: valuesOf(properties, "author", "authors").join(", ") || undefined,
    ...(frontMatterLines && { properties, frontMatterLines }),
    ...(links.length > 0 && { links }),
    warning,
    ...dateIn(properties),
  };
}

/** Site generators put a title into HTML. Only paired tags count, so that `List<T>` stays whole. */
function shownTitle(title: string): string {
  return unescapeEntities(title.replace(/<(\w+)(?: [^<>]*)?>([^<]*)<\/\1>/g, "$2"));
}

function firstHeading(markdown: string): string | undefined {
  return headingsOf(markdown).find(({ level, text }) => level === 1 && text)?.text;
}

/** A Notion export ends each name with the page's id. */
function withoutNotionId(name: string): string {
  return name.replace(/ [0-9a-f]{32}(?:_all)?$/, "");
}
