import type { CheerioAPI } from "cheerio";
import TurndownService from "turndown";
import {
  asCodeBlock,
  backticks,
  destination,
  escapeText,
  SOFT_ESCAPE,
} from "../../text/markdown/writing.js";
import { parseHtml } from "./parse.js";
import { addTableRules, enclosing, type HtmlNode, isInCell } from "./table.js";

export { escapeMarkdown } from "../../text/markdown/writing.js";

/** KaTeX writes each formula a second time, as glyphs in `.katex-html`. */
const INVISIBLE = "script, style, template, noscript, iframe, svg, select, textarea, .katex-html";
const HEADINGS = ["H1", "H2", "H3", "H4", "H5", "H6"];

/** GitHub-flavoured Markdown. Throws `UnindexableError` for absurd nesting or tables. */
export function htmlToMarkdown(html: string): string {
  const $ = parseHtml(html);
  // Emptied, since removing many siblings one by one takes quadratic time.
  $(INVISIBLE).empty();
  for (const formula of $("math")) {
    const tex = $(formula).find("annotation").text();
    if (tex) $(formula).text(`$${tex}$`);
  }
  flattenCode($);
  unwrapFrames($);
  const body = ($("body").html() ?? "")
    .replaceAll("&nbsp;", " ")
    // A soft hyphen shows only at the end of a line, but would split its word for search.
    .replaceAll("\u00ad", "")
    // Run together, a power of ten would read as another number.
    .replace(/(?<=\d)<sup>([-−]?\d{1,9})<\/sup>/g, "^$1")
    // Editors split one bold word into several, and marks between them would break it up.
    .replace(/<\/(strong|em|b|i|code)><\1>/g, "")
    // Turndown trims in quadratic time, so runs of white space are cut short.
    .replace(/\s+/g, (run) => run.slice(-200));
  return converter()
    .turndown(body)
    .replace(/^([-> \d.]*)\0/gm, "$1\\")
    .replaceAll(SOFT_ESCAPE, "");
}

/** Highlighters split code into elements, and name the language on either `pre` or `code`. */
function flattenCode($: CheerioAPI): void {
  $("pre br").text("\n");
  for (const element of $("pre")) {
    const pre = $(element);
    const classes = `${pre.attr("class")} ${pre.children("code").attr("class")}`;
    const language = /\b(?:language|lang)-([\w+#.-]+)/.exec(classes)?.[1] ?? "";
    pre.attr("data-language", language).text(pre.text());
  }
}

/** A table of one cell is a frame around ordinary content. */
function unwrapFrames($: CheerioAPI): void {
  for (const table of $("table")) {
    const sections = $(table).children();
    const rows = sections.toArray().flatMap((section) => $(section).children("tr").toArray());
    const cells = rows.length === 1 ? $(rows).children().toArray() : [];
    if (cells.length !== 1) continue;
    for (const element of [table, ...sections, ...rows, ...cells]) element.tagName = "div";
  }
}

function converter(): TurndownService {
  const turndown = new TurndownService({ hr: "---", br: "" });
  turndown.escape = escapeText;
  const numbers = new Map<HtmlNode | null, number>();
  const rules: Record<string, (content: string, node: HtmlNode) => string> = {
    "h1 h2 h3 h4 h5 h6": heading,
    li: (content, node) => listItem(content, markerOf(node, numbers)),
    pre: codeBlock,
    a: link,
    img: image,
    input: checkbox,
    "strong b": (content, node) => marked(content, "**", enclosing(node, "STRONG", "B")),
    "em i": (content, node) => marked(content, "*", enclosing(node, "EM", "I")),
    "del s strike": (content, node) => marked(content, "~~", enclosing(node, "DEL", "S")),
    summary: (content) => `\n\n${content}\n\n`,
  };
  for (const [tags, replacement] of Object.entries(rules)) {
    turndown.addRule(tags, { filter: tags.split(" ") as TurndownService.Filter, replacement });
  }
  addTableRules(turndown);
  return turndown;
}

/** Line by line, since marks cannot span paragraphs. */
function marked(content: string, mark: string, outer: HtmlNode | null): string {
  // Bold around headings, lists or code is an editor's accident, and marks would break them.
  if (outer || (mark !== "~~" && content.includes("\n\n"))) return content;
  return content.replace(/\S(?:.*\S)?/g, (line) => `${mark}${line}${mark}`);
}

function heading(content: string, node: HtmlNode): string {
  const text = content.replace(/\s+/g, " ").trim();
  if (!text || isInCell(node)) return `\n\n${text}\n\n`;
  return `\n\n${"#".repeat(HEADINGS.indexOf(node.nodeName) + 1)} ${text}\n\n`;
}

/** Counts as it goes: turndown's own rule searches the list anew for each item. */
function markerOf(item: HtmlNode, numbers: Map<HtmlNode | null, number>): string {
  const list = item.parentNode;
  if (list?.nodeName !== "OL") return "- ";
  const start = Number.parseInt(list.getAttribute("start") ?? "", 10);
  const own = Number.parseInt(item.getAttribute("value") ?? "", 10);
  const number = own >= 0 ? own : (numbers.get(list) ?? (start >= 0 ? start : 1));
  numbers.set(list, number + 1);
  return `${number}. `;
}

function listItem(content: string, marker: string): string {
  const text = content.trim().replace(/^(\[[ x]\])\s+/, "$1 ");
  const indent = " ".repeat(marker.length);
  return `\n${marker}${text.replace(/\n(?=.)/g, `\n${indent}`)}\n`;
}

function codeBlock(_content: string, node: HtmlNode): string {
  const code = node.textContent.trimEnd();
  if (isInCell(node)) return `\n\n${code.split("\n").map(codeSpan).join("\n")}\n\n`;
  return `\n\n${asCodeBlock(code, node.getAttribute("data-language") ?? "")}\n\n`;
}

function codeSpan(line: string): string {
  const code = line.trim();
  const fence = backticks(code, 1);
  const space = code.includes("`") ? " " : "";
  return code && `${fence}${space}${code}${space}${fence}`;
}

function link(content: string, node: HtmlNode): string {
  const target = destination(node.getAttribute("href"));
  // A link cannot span blocks. An empty one, or a lone mark in a heading, is a permalink.
  if (!target || !content.trim() || content.includes("\n\n")) return content;
  if (/^\W?[#¶§]$/.test(content) && enclosing(node, ...HEADINGS)) return "";
  return `[${content}](${target})`;
}

function image(_content: string, node: HtmlNode): string {
  const alt = escapeText((node.getAttribute("alt") ?? "").replace(/\s+/g, " ").trim());
  const target = destination(node.getAttribute("src"));
  return alt && target ? `![${alt}](${target})` : alt;
}

function checkbox(_content: string, node: HtmlNode): string {
  if (node.getAttribute("type")?.toLowerCase() !== "checkbox") return "";
  return node.hasAttribute("checked") ? "[x] " : "[ ] ";
}
