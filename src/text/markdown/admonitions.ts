import type { StateBlock } from "markdown-it";

/** MkDocs' `!!! warning "Title"`, `??? note` and `=== "Tab"`. Their indented lines are not code. */
const INDENTED =
  /^(?:(?:!!!|\?\?\?\+?) *([\w-]+)(?: inline| end)*|===[!+]?(?= +"))(?: +"(.*)")?\s*$/;
/** Docusaurus' `:::note Title`, up to a line of as many colons. */
const FENCED = /^(:{3,9}) ?([a-z][\w-]*)(?:\[(.*)\]|\{.*\}| +(.*))?\s*$/i;
const FENCE_END = /^:{3,9}\s*$/;

/** A boxed note. Its opening token has the kind as `markup`, and the title that it shows as `info`. */
export function admonitionRule(
  state: StateBlock,
  first: number,
  limit: number,
  silent: boolean,
): boolean {
  const startOf = (line: number): number => (state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0);
  const textOf = (line: number): string => state.src.slice(startOf(line), state.eMarks[line]);
  const column = state.sCount[first] ?? 0;
  if (!"!?=:".includes(state.src.charAt(startOf(first))) || column - state.blkIndent >= 4) {
    return false;
  }
  const opening = textOf(first).slice(0, 500);
  const [indented, fenced] = [INDENTED.exec(opening), FENCED.exec(opening)];
  if (!indented && !fenced && !FENCE_END.test(opening)) return false;
  if (silent) return true;
  state.line = first + 1;
  // A passage may hold the end of a note without its start.
  if (!indented && !fenced) return true;

  const { blkIndent, lineMax } = state;
  const indent = indented ? column + 4 : blkIndent;
  let end = first + 1;
  for (let next = end; next < limit; next++) {
    if (state.isEmpty(next)) continue;
    if ((state.sCount[next] ?? 0) < indent || textOf(next).trim() === fenced?.[1]) break;
    end = next + 1;
  }
  const open = state.push("admonition_open", "blockquote", 1);
  const kind = (indented?.[1] ?? fenced?.[2] ?? "tab").toLowerCase();
  open.map = [first, end];
  open.markup = kind;
  open.info = indented?.[2] ?? fenced?.[3] ?? (fenced?.[4] || titleOf(kind));
  Object.assign(state, { blkIndent: indent, lineMax: end });
  state.md.block.tokenize(state, first + 1, end);
  Object.assign(state, { blkIndent, lineMax, line: end });
  state.push("admonition_close", "blockquote", -1);
  return true;
}

export function titleOf(kind: string): string {
  return kind.charAt(0).toUpperCase() + kind.slice(1).toLowerCase();
}
