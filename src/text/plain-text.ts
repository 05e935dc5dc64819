import { unescapeEntities } from "../core/markdown.js";

// Every repeat is bounded or excludes its own opener, so that no line takes more than linear time.
const CODE =
  /(^[ \t]{0,40}(?:```|~~~)[^\n]*\n[\s\S]*?(?:\n[ \t]{0,40}(?:```|~~~)|(?![\s\S]))|`[^`\n]+`)/m;
const LINK_TARGET = /\]\((?:[^()\n]|\([^()\n]*\))*\)/g;
const LINK_DEFINITION = /^ {0,3}\[[^\]\n]+\]:[ \t]*\S+.*$/gm;
const COMMENT = /<!--(?:(?!<!--)[\s\S])*?-->/g;
/** Only real elements: in `<your-token>` or `List<String>` the word is content. */
const ELEMENTS =
  "a|abbr|aside|b|blockquote|br|center|code|col|colgroup|dd|details|div|dl|dt|em|figcaption|figure|" +
  "font|h[1-6]|hr|i|iframe|img|kbd|li|mark|ol|p|picture|pre|s|section|small|span|strong|sub|summary|" +
  "sup|table|tbody|td|tfoot|th|thead|tr|u|ul|video";
const TAG = new RegExp(`(?<!\\\\)</?(?:${ELEMENTS})(?:\\s[^<>]*)?/?>`, "gi");
/** Single spaces are passed over, which is several times quicker than replacing each. */
const SPACING = /[^\S\n]{2,}|[^\S\n ]/g;
const TABLE_RULE = /^[ \t|:-]*$/gm;
const LINE_MARK = /^[ \t>]*(?:#{1,6}|[-+*])?[ \t]+/gm;
const INLINE_MARK = /\\([!-/:-@[-`{-~])|!?\[|\]|\*+|~~/g;

/** What a reader sees of a piece of Markdown: no link targets, tags or marks. Code is kept whole. */
export function plainText(markdown: string): string {
  const linkless = markdown.replace(LINK_TARGET, "]");
  return linkless
    .split(CODE)
    .map((part, index) => (index % 2 ? part.replace(/`+|~~~+/g, "") : plainProse(part)))
    .join("")
    .replace(SPACING, " ")
    .replace(/ ?\n\s*/g, "\n")
    .trim();
}

function plainProse(text: string): string {
  const prose = text
    .replace(COMMENT, " ")
    .replace(TAG, " ")
    .replace(LINK_DEFINITION, "")
    .replace(TABLE_RULE, (line) => (line.includes("---") ? "" : line))
    .replace(LINE_MARK, " ")
    .replace(INLINE_MARK, "$1");
  return unescapeEntities(prose);
}
