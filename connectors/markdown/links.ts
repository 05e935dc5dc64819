import type { Properties } from "../../src/core/document.js";

const HUGO_REF = /\{\{[<%] *(?:rel)?ref +(?:path=)?["`]([^"`\n]{1,500})["`]/g;
const JEKYLL_LINK = /\{%-? *(link|post_url) +([^\s%"']{1,500})/g;
const WIKILINK = /\[\[[^[\]\n]{1,500}\]\]/g;

/** Link targets that a site generator or an editor understands, and a Markdown parser does not. */
export function extraLinks(body: string, properties: Properties): string[] {
  const hugo = Array.from(body.matchAll(HUGO_REF), ([, target = ""]) => target);
  const jekyll = Array.from(body.matchAll(JEKYLL_LINK), ([, tag, target = ""]) =>
    tag === "link" ? `/${target.replace(/^\//, "")}` : `/_posts/${target}.md`,
  );
  const obsidian = Object.values(properties).flat().join("\n").match(WIKILINK) ?? [];
  return [...new Set([...hugo, ...jekyll, ...obsidian])];
}
