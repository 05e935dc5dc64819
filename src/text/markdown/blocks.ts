import { headingText } from "./headings.js";
import { parsedPage, type Token } from "./parser.js";

/** Lines `from` up to but not including `to`, counted from 0. */
export interface Block {
  kind: "heading" | "paragraph" | "list" | "item" | "quote" | "table" | "code" | "other";
  from: number;
  to: number;
  children: Block[];
  heading?: { level: number; text: string };
  ordered?: boolean;
  /** For code: the line that opens it, or would if it were fenced. */
  fence?: string;
}

const KINDS: Record<string, Block["kind"]> = {
  heading_open: "heading",
  paragraph_open: "paragraph",
  bullet_list_open: "list",
  ordered_list_open: "list",
  list_item_open: "item",
  blockquote_open: "quote",
  admonition_open: "quote",
  table_open: "table",
  fence: "code",
  code_block: "code",
  html_block: "other",
  hr: "other",
};

/** The top-level blocks. Together they cover every line that is not blank. */
export function blocksOf(lines: string[]): Block[] {
  const root: Block = { kind: "other", from: 0, to: lines.length, children: [] };
  const open = [root];
  const { tokens } = parsedPage(lines.join("\n"));
  for (const [index, token] of tokens.entries()) {
    const parent = open.at(-1) as Block;
    if (token.nesting === -1) {
      open.pop();
      continue;
    }
    const block = toBlock(token, tokens[index + 1]);
    if (block) parent.children.push(block);
    if (token.nesting === 1) open.push(block ?? parent);
  }
  return covering(root, lines);
}

function toBlock(token: Token, next: Token | undefined): Block | undefined {
  const kind = KINDS[token.type];
  if (!kind || !token.map) return undefined;
  const block: Block = { kind, from: token.map[0], to: token.map[1], children: [] };
  if (kind === "list") block.ordered = token.type === "ordered_list_open";
  if (kind === "code") block.fence = (token.markup || "```") + token.info.slice(0, 100);
  if (kind === "heading") {
    block.heading = {
      level: Number(token.tag.slice(1)),
      text: headingText(next?.content ?? "").text,
    };
  }
  return block;
}

/** A block's children, and blocks for the lines that the parser drops, such as link definitions. */
export function covering(parent: Block, lines: string[]): Block[] {
  const blocks: Block[] = [];
  let line = parent.from;
  const fillUpTo = (end: number): void => {
    for (; line < end; line++) {
      if (lines[line]?.trim())
        blocks.push({ kind: "other", from: line, to: line + 1, children: [] });
    }
  };
  for (const child of parent.children) {
    fillUpTo(child.from);
    if (child.to > line) blocks.push({ ...child, from: line });
    line = Math.max(line, child.to);
  }
  fillUpTo(parent.to);
  return blocks;
}
