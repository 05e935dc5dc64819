/** Labels boxed notes: the parser's admonitions, and GitHub's and Obsidian's `> [!NOTE]`. */
import type { MarkdownIt, StateCore, Token } from "markdown-it";
import { titleOf } from "../../src/text/markdown/admonitions.js";

const QUOTED = /^\\?\[!(\w+)\\?\][+-]? *(.*)\n?/;

export function alerts(parser: MarkdownIt): void {
  parser.core.ruler.after("block", "alerts", labelAlerts);
}

function label(token: Token, kind: string, title: string): void {
  token.attrSet("data-alert", kind.toLowerCase());
  token.attrSet("title", title);
}

function labelAlerts({ tokens }: StateCore): void {
  for (const [index, token] of tokens.entries()) {
    if (token.type === "admonition_open") label(token, token.markup, token.info);
    const inline = tokens[index + 2];
    if (token.type !== "blockquote_open" || inline?.type !== "inline") continue;
    const [marker, kind, title] = QUOTED.exec(inline.content) ?? [];
    if (!marker || !kind) continue;
    label(token, kind, titleOf(kind));
    // What follows the marker is Markdown, so it stays in the text.
    inline.content = (title ? `${title}  \n` : "") + inline.content.slice(marker.length);
  }
}
