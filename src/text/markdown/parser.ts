import MarkdownIt, { type StateBlock, type Token } from "markdown-it";
import { memoizeLastPage } from "../memoize.js";

/** MkDocs' `!!! warning "Title"`, `??? note` and `=== "Tab"`. Their indented lines are not code. */
const ADMONITION = /^(?:!!!|\?\?\?\+?)[ \t]*[\w -]*(?:"(.*)")?\s*$|^===[!+]? +"(.*)"\s*$/;

function admonition(state: StateBlock, line: number, endLine: number, silent: boolean): boolean {
  const start = (state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0);
  if (!"!?=".includes(state.src.charAt(start))) return false;
  const match = ADMONITION.exec(state.src.slice(start, state.eMarks[line]).slice(0, 500));
  const indent = (state.sCount[line] ?? 0) + 4;
  if (!match || indent - state.blkIndent >= 8) return false;
  if (silent) return true;

  let end = line + 1;
  for (let next = end; next < endLine; next++) {
    if (state.isEmpty(next)) continue;
    if ((state.sCount[next] ?? 0) < indent) break;
    end = next + 1;
  }
  const opening = state.push("admonition_open", "div", 1);
  opening.map = [line, end];
  opening.info = match[1] ?? match[2] ?? "";
  const { blkIndent, lineMax } = state;
  Object.assign(state, { blkIndent: indent, lineMax: end });
  state.md.block.tokenize(state, line + 1, end);
  Object.assign(state, { blkIndent, lineMax, line: end });
  state.push("admonition_close", "div", -1);
  return true;
}

/** CommonMark with tables, HTML and admonitions. */
export function createParser(): InstanceType<typeof MarkdownIt> {
  const parser = new MarkdownIt({ html: true });
  parser.block.ruler.before("lheading", "admonition", admonition);
  return parser;
}

const blockParser = createParser().disable(["inline", "text_join"]);

/** The targets of a page's `[label]: target` lines, which the parser fills in. */
export type ParserState = {
  references?: Record<string, { href: string; title: string }>;
};

/** Block tokens with their line ranges. Inline content stays unparsed, which halves the time. */
export function parseBlocks(markdown: string, state: ParserState = {}): Token[] {
  return blockParser.parse(markdown, state);
}

/** Like `parseBlocks`, for callers that change nothing in the result, and so can share it. */
export const parsedPage: (markdown: string) => { tokens: readonly Token[]; state: ParserState } =
  memoizeLastPage((markdown) => {
    const state: ParserState = {};
    return { tokens: parseBlocks(markdown, state), state };
  });
