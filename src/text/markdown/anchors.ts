import GithubSlugger from "github-slugger";
import type { Anchor } from "../../core/document.js";
import { headingsOf } from "./headings.js";

export interface AnchorOptions {
  /** Whether `## Rotating a key {#rotate}` links to `#rotate`, as on most sites. The default. */
  customIds?: boolean;
}

/** Kramdown also takes the id from the line below the heading. */
const ID_LINE = /^\{:[^#{}]{0,200}#([^\s{}]{1,200})[^{}]{0,200}\}\s*$/;

/** An anchor for each heading: the id that its author gave it, or else GitHub's form of its text. */
export function githubAnchors(
  markdown: string,
  url: string,
  { customIds = true }: AnchorOptions = {},
): Anchor[] {
  const slugger = new GithubSlugger();
  const lines = markdown.split("\n");
  return headingsOf(markdown).map(({ line, text, id }) => {
    const own = customIds ? (id ?? ID_LINE.exec(lines[line] ?? "")?.[1]) : undefined;
    const fragment = own ?? slugger.slug(id ? `${text} ${id}` : text);
    return { line, url: `${url}#${encodeURIComponent(fragment)}` };
  });
}
