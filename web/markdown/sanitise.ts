import DOMPurify from "dompurify";
import type { ParserState } from "../../src/text/markdown/parser.js";
import { parser } from "./parser.js";

/** The sanitiser puts this before a page's own ids, so that they cannot clash with ours. */
export const ID_PREFIX = "user-content-";

const TAGS =
  "a abbr b blockquote br caption cite code dd del details dfn div dl dt em figcaption figure " +
  "h1 h2 h3 h4 h5 h6 hr i img input ins kbd li mark ol p pre q s samp section small span strike " +
  "strong sub summary sup table tbody td tfoot th thead tr tt u ul var wbr";

const ATTRIBUTES =
  "align alt checked colspan href id name open rowspan src start title type " +
  "data-alert data-footnote data-kind data-language data-last data-line data-wikilink";

/** The nodes belong to an inert document, in which nothing runs and nothing is fetched. */
export function toSafeNodes(markdown: string, { references }: ParserState = {}): DocumentFragment {
  const html = parser.render(markdown, { references: { ...references } });
  const nodes = DOMPurify.sanitize(html, {
    ALLOWED_TAGS: TAGS.split(" "),
    ALLOWED_ATTR: ATTRIBUTES.split(" "),
    ALLOW_DATA_ATTR: false,
    ALLOW_ARIA_ATTR: false,
    SANITIZE_NAMED_PROPS: true,
    RETURN_DOM_FRAGMENT: true,
  });
  return nodes ?? new DocumentFragment();
}
