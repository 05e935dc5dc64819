import { posix } from "node:path";

const MARKDOWN = /\.(md|markdown|mdown|mkd|mkdn|mdwn)$/i;
const OTHER_MARKUP = /\.(textile|rdoc|org|creole|mediawiki|wiki|rst|rest|asciidoc|adoc|asc|pod)$/i;
const FURNITURE = /^_(sidebar|footer|header)$/i;

/** GitHub stores a hyphen typed into a title as this, because `-` stands for a space. */
const TYPED_HYPHEN = "\u2010";

export function isMarkdown(path: string): boolean {
  return MARKDOWN.test(path);
}

export function isPage(path: string): boolean {
  return (isMarkdown(path) || OTHER_MARKUP.test(path)) && !FURNITURE.test(nameOf(path));
}

/** A page's name in its URL, which leaves out folders. */
export function nameOf(path: string): string {
  return posix.parse(path).name.replaceAll(" ", "-");
}

export function titleOf(path: string): string {
  return nameOf(path).replaceAll("-", " ").replaceAll(TYPED_HYPHEN, "-").trim();
}

/** The same for every spelling by which a link may mean a page. */
export function looseName(name: string): string {
  return name.replaceAll(" ", "-").replaceAll(TYPED_HYPHEN, "-").toLowerCase();
}

/** Percent-encodes as GitHub does, which is more than `encodeURIComponent`. */
export function encodeName(name: string): string {
  return encodeURIComponent(name).replace(
    /[!'()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}
