import type { MarkdownIt, Token } from "markdown-it";

/** Keeps the cells of a row that is longer than its table's header. Search can quote them. */
export function extraCells(parser: MarkdownIt): void {
  parser.core.ruler.after("block", "extra_cells", (state) => {
    if (!state.tokens.some(({ type }) => type === "table_open")) return;
    const lines = state.src.split("\n");
    const cell = (content: string): Token[] => [
      new state.Token("td_open", "td", 1),
      Object.assign(new state.Token("inline", "", 0), { content, children: [] }),
      new state.Token("td_close", "td", -1),
    ];
    let undrawn: string[] = [];
    state.tokens = state.tokens.flatMap((token) => {
      if (token.type === "tr_open") undrawn = cellsOf(lines[token.map?.[0] ?? -1] ?? "");
      if (token.type === "td_open") undrawn.shift();
      if (token.type === "th_open") undrawn = [];
      return token.type === "tr_close" ? [...undrawn.filter(Boolean).flatMap(cell), token] : token;
    });
  });
}

function cellsOf(row: string): string[] {
  const cells = row.replace(/^[\s>]*\|?/, "").split(/(?<!\\)\|/);
  return cells.map((cell) => cell.trim().replaceAll("\\|", "|"));
}
