/** Boxed notes, as GitHub and Obsidian (`> [!NOTE]`), MkDocs (`!!! note`) and Docusaurus (`:::note`) write them. */
import type { MarkdownIt, StateBlock, StateCore, Token } from "markdown-it";

const QUOTED = /^\\?\[!(\w+)\\?\][+-]? *(.*)\n?/;
const INDENTED = /^(?:(?:!!!|\?\?\?\+?) +([\w-]+)[\w -]*|=== +(?="))(?:"(.*)")?\s*$/;
const FENCED = /^(:{3,}) *([a-z]+)(?:\[(.*)\]| +(.*))?\s*$/i;

export function alerts(parser: MarkdownIt): void {
  parser.core.ruler.after("block", "quoted_alerts", quotedAlerts);
  parser.block.ruler.before("fence", "alert", alertBlock);
}

function label(token: Token, kind: string, title?: string): void {
  token.attrSet("data-alert", kind.toLowerCase());
  token.attrSet("title", title || kind.charAt(0).toUpperCase() + kind.slice(1).toLowerCase());
}

function quotedAlerts({ tokens }: StateCore): void {
  for (const [index, token] of tokens.entries()) {
    const inline = tokens[index + 2];
    if (token.type !== "blockquote_open" || inline?.type !== "inline") continue;
    const [marker, kind, title] = QUOTED.exec(inline.content) ?? [];
    if (!marker || !kind) continue;
    label(token, kind);
    // What follows the marker is Markdown, so it stays in the text.
    inline.content = (title ? `${title}  \n` : "") + inline.content.slice(marker.length);
  }
}

function alertBlock(state: StateBlock, first: number, limit: number): boolean {
  const textOf = (line: number): string =>
    state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line]);
  const indented = INDENTED.exec(textOf(first));
  const fenced = FENCED.exec(textOf(first));
  if (!indented && !fenced) return false;

  const { blkIndent, lineMax } = state;
  const indent = indented ? (state.sCount[first] ?? 0) + 4 : blkIndent;
  const isInside = (line: number): boolean =>
    state.isEmpty(line) ||
    ((state.sCount[line] ?? 0) >= indent && textOf(line).trim() !== fenced?.[1]);
  let end = first + 1;
  while (end < limit && isInside(end)) end++;

  const open = state.push("blockquote_open", "blockquote", 1);
  label(open, indented?.[1] ?? fenced?.[2] ?? "tab", indented?.[2] ?? fenced?.[3] ?? fenced?.[4]);
  Object.assign(state, { blkIndent: indent, lineMax: end });
  state.md.block.tokenize(state, first + 1, end);
  Object.assign(state, { blkIndent, lineMax });
  state.push("blockquote_close", "blockquote", -1);
  state.line = end < limit && textOf(end).trim() === fenced?.[1] ? end + 1 : end;
  return true;
}
