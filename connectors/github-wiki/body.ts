import { convertFile, isConvertible } from "../../src/convert/files.js";
import type { Document } from "../../src/core/document.js";
import { githubAnchors } from "../../src/text/markdown/anchors.js";
import { tagsIn } from "../../src/text/markdown/front-matter/properties.js";
import { splitFrontMatter } from "../../src/text/markdown/front-matter/split.js";
import { shownMarkdown } from "../../src/text/markdown/shown.js";
import type { Links } from "./links.js";

export type Body = Pick<
  Document,
  "markdown" | "anchors" | "tags" | "properties" | "frontMatterLines" | "warning"
>;

/** GitHub shows `{#id}` as part of the heading. */
const ANCHORS = { customIds: false };

const NO_PAGE_READERS =
  "The readers in its front matter have no effect: everyone who may read a GitHub wiki may read " +
  "all of its pages. Move the page elsewhere to restrict it.";

export function markdownBody(source: string, url: string, links: Links): Body {
  const { markdown, body, properties, keys, frontMatterLines, warning } = splitFrontMatter(source);
  const head = markdown.split("\n", frontMatterLines ?? 0);
  const text = links.rewrite(shownMarkdown(body));
  return {
    markdown: [...head, ...text.split("\n").slice(head.length)].join("\n"),
    anchors: githubAnchors(text, url, ANCHORS),
    tags: tagsIn(properties),
    ...(frontMatterLines && { properties, frontMatterLines }),
    warning: keys.includes("readers") ? NO_PAGE_READERS : warning,
  };
}

/** A markup that has no converter is indexed as it is written. */
export async function markupBody(path: string, source: string, url: string): Promise<Body> {
  const name = path.replace(/\.rest$/i, ".rst").replace(/\.asc$/i, ".adoc");
  if (!isConvertible(name)) return { markdown: source, anchors: [], tags: [] };
  const { markdown, warning } = await convertFile(name, Buffer.from(source), url);
  return { markdown, anchors: githubAnchors(markdown, url, ANCHORS), tags: [], warning };
}
