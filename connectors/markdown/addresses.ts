import { posix } from "node:path";
import { unescape as unescapePath } from "node:querystring";
import type { Properties } from "../../src/core/document.js";
import { valuesOf } from "../../src/text/markdown/front-matter/properties.js";
import type { Options } from "./options.js";
import type { Format } from "./selection.js";

/** A generator makes pages of these, and copies other files as they are. */
const PAGE_TYPES = ["markdown", "rst", "asciidoc", "ipynb"];
const INDEX = /^(?:_?index|readme)$/i;

export function encodePath(path: string): string {
  const encoded = path.split("/").map(encodeURIComponent).join("/");
  // A parenthesis would end the link early when a citation is written as Markdown.
  return encoded.replaceAll("(", "%28").replaceAll(")", "%29");
}

/** The file's name without its ending, or both endings of `zoom.html.md`. */
export function stemOf(id: string, { ending }: Format): string {
  return posix.basename(id.slice(0, -ending.length)).replace(/\.html$/i, "");
}

/** Where the files are published. */
export class Addresses {
  readonly base: string;
  readonly style: Options["urlStyle"];

  constructor(base: string, style: Options["urlStyle"]) {
    this.base = base.endsWith("/") ? base : `${base}/`;
    this.style = style;
  }

  urlOf(id: string, format: Format, properties: Properties = {}): string {
    if (this.style === "file" || /\.txt$/i.test(id)) return this.base + encodePath(id);
    const path = permalinkIn(properties) ?? this.#sitePath(id, format, properties);
    // From the root, so that no front matter leads out of the site.
    return this.base + encodePath(posix.join("/", path).slice(1));
  }

  #sitePath(id: string, format: Format, properties: Properties): string {
    const stem = stemOf(id, format);
    const folder = posix.dirname(id);
    const isIndex = INDEX.test(stem);
    if (!PAGE_TYPES.includes(format.type))
      return format.type === "html" && isIndex ? `${folder}/` : id;
    const [slug] = valuesOf(properties, "slug");
    if (!slug && isIndex) return `${folder}/`;
    // An index page is its folder, so its slug renames that.
    const parent = isIndex ? posix.dirname(folder) : folder;
    const page = slug?.startsWith("/") ? slug : posix.join(parent, slug ?? stem);
    return page.endsWith("/") ? page : page + (this.style === "html" ? ".html" : "/");
  }
}

/** Jekyll's `permalink` or Hugo's `url`, unless it is a pattern or another site's address. */
function permalinkIn(properties: Properties): string | undefined {
  const [written] = valuesOf(properties, "permalink", "url");
  if (!written || /[:{]|^(?:false|true)$/.test(written)) return undefined;
  return unescapePath(written);
}
