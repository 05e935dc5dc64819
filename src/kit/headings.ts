import GithubSlugger from "github-slugger";
import type { Anchor } from "../core/document.js";
import { headingsOf } from "../core/markdown.js";

/** An anchor for each heading, in GitHub's form. */
export function githubAnchors(markdown: string, url: string): Anchor[] {
  const slugger = new GithubSlugger();
  return headingsOf(markdown).map(({ line, text }) => ({
    line,
    url: `${url}#${encodeURIComponent(slugger.slug(text))}`,
  }));
}
