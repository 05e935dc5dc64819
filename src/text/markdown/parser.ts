import MarkdownIt, { type Token } from "markdown-it";
import { memoizeLastPage } from "../memoize.js";
import { admonitionRule } from "./admonitions.js";
import { wikilinkRule } from "./wikilinks.js";

export type { Token };

/** CommonMark with tables, HTML, admonitions and wikilinks. The index and the web page both start here. */
export function createParser(): InstanceType<typeof MarkdownIt> {
  const parser = new MarkdownIt({ html: true });
  parser.block.ruler.before("lheading", "admonition", admonitionRule, { alt: ["paragraph"] });
  parser.inline.ruler.before("link", "wikilink", wikilinkRule);
  return parser;
}

const blockParser = createParser().disable(["inline", "text_join"]);

/** The targets of a page's `[label]: target` lines, which the parser fills in. */
export type ParserState = {
  references?: Record<string, { href: string; title: string }>;
};

/**
 * Block tokens with their line ranges. Inline content stays unparsed, which halves the time. The
 * result is shared between callers, so none may change it.
 */
export const parsedPage: (markdown: string) => { tokens: readonly Token[]; state: ParserState } =
  memoizeLastPage((markdown) => {
    const state: ParserState = {};
    return { tokens: blockParser.parse(markdown, state), state };
  });
