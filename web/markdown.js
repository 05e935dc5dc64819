import { el, outsideLink } from "./dom.js";
import MarkdownIt from "./markdown-it.js";

const parser = new MarkdownIt({ html: true });
const TAGS = new Set(
  "p ul ol li blockquote table thead tbody tr th td strong em s h1 h2 h3 h4 h5 h6".split(" "),
);
/** A word in angle brackets that is no element, such as <your-token>, is content. */
const MARKUP =
  /<!--[\s\S]*?-->|<\/?(?:a|b|br|code|details|div|em|h\d|hr|i|img|kbd|li|ol|p|pre|span|strong|sub|summary|sup|t(?:able|body|head|[dhr])|ul)\b[^<>]*>/gi;

/**
 * Markdown as elements from a fixed list. HTML is reduced to its text, and images to their
 * descriptions. `lines` are shown as cited, and `text` turns a string into nodes.
 */
export function renderMarkdown(markdown, { base, lines, text = (string) => string } = {}) {
  const root = el("div", { class: "markdown" });
  const open = [root];
  const isCited = ({ map }) => lines && map && map[0] < lines[1] && map[1] >= lines[0];

  const leaf = (token) => {
    const { type, content } = token;
    if (type === "fence" || type === "code_block") {
      return el("pre", { tabindex: 0 }, el("code", {}, text(content)));
    }
    if (type === "code_inline") return el("code", {}, text(content));
    if (type === "hr") return el("hr");
    if (type === "softbreak") return " ";
    if (type === "hardbreak" || /^<br\b/i.test(content)) return el("br");
    const visible = type.startsWith("html") ? content.replace(MARKUP, " ") : content;
    return el(type === "html_block" && visible.trim() ? "p" : "span", {}, text(visible));
  };

  const container = (token) => {
    if (token.tag === "a") return outsideLink(resolved(token.attrGet("href"), base)) ?? el("span");
    const isShown = TAGS.has(token.tag) && !token.hidden;
    return el(isShown ? token.tag : "span", { start: token.attrGet("start") });
  };

  const walk = (tokens) => {
    for (const token of tokens) {
      if (token.type === "inline") walk(token.children);
      else if (token.nesting === -1) open.pop();
      else {
        const node = token.nesting === 1 ? container(token) : leaf(token);
        const isSmallest = token.nesting === 0 || /^(p|tr|h\d)$/.test(token.tag);
        if (isSmallest && isCited(token)) node.classList.add("cited");
        open.at(-1).append(node);
        if (token.nesting === 1) open.push(node);
      }
    }
  };
  walk(parser.parse(markdown, {}));
  return root;
}

function resolved(href, base) {
  return URL.canParse(href, base) ? new URL(href, base).href : undefined;
}

/** Cuts strings at a pattern with one group, and makes a node of each match. */
export function splitting(pattern, toNode) {
  return (string) => string.split(pattern).map((part, index) => (index % 2 ? toNode(part) : part));
}

/** Marks the words that the server says match. They hold letters, digits and _ only. */
export function marking(words) {
  if (words.length === 0) return undefined;
  const letter = "[\\p{Script=Latin}\\p{N}]";
  const choices = words.map((word) =>
    /\p{Script=Han}/u.test(word) ? word : `(?<!${letter})${word}(?!${letter})`,
  );
  return splitting(new RegExp(`(${choices.join("|")})`, "u"), (word) => el("mark", {}, word));
}
