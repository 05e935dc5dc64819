import type TurndownService from "turndown";
import { UnindexableError } from "../../core/errors.js";
import { asTable } from "../../text/markdown/writing.js";

/** The little that rules need of turndown's DOM, for which Node has no types. */
export interface HtmlNode {
  nodeName: string;
  parentNode: HtmlNode | null;
  textContent: string;
  getAttribute(name: string): string | null;
  hasAttribute(name: string): boolean;
}

interface Cell {
  markdown: string;
  isHeader: boolean;
  columns: number;
  rows: number;
}

interface Table {
  caption: string;
  rows: Map<HtmlNode | null, Cell[]>;
}

/** For all tables of a document together, since a few spans can describe an enormous grid. */
const MAX_GRID_CELLS = 1_000_000;
const MAX_COLUMN_SPAN = 100;
const MAX_REPEATED_LENGTH = 100;

export function enclosing(node: HtmlNode, ...names: string[]): HtmlNode | null {
  let parent = node.parentNode;
  while (parent && !names.includes(parent.nodeName)) parent = parent.parentNode;
  return parent;
}

export function isInCell(node: HtmlNode): boolean {
  return enclosing(node, "TD", "TH") !== null;
}

/** GFM tables. Turndown works inside out, so cells are gathered until their table's turn comes. */
export function addTableRules(turndown: TurndownService): void {
  const tables = new Map<HtmlNode | null, Table>();
  let gridCells = 0;

  function tableOf(node: HtmlNode | null): Table {
    const table = tables.get(node) ?? { caption: "", rows: new Map() };
    tables.set(node, table);
    return table;
  }

  function spend(cells: number): void {
    gridCells += cells;
    if (gridCells <= MAX_GRID_CELLS) return;
    throw new UnindexableError(`Its tables have more than ${MAX_GRID_CELLS} cells. Split it up.`);
  }

  turndown.addRule("caption", {
    filter: "caption",
    replacement(content: string, node: HtmlNode): string {
      tableOf(enclosing(node, "TABLE")).caption = content.trim();
      return "";
    },
  });
  turndown.addRule("cell", {
    filter: ["td", "th"],
    replacement(content: string, node: HtmlNode): string {
      const { rows } = tableOf(enclosing(node, "TABLE"));
      const row = rows.get(node.parentNode) ?? [];
      rows.set(node.parentNode, row);
      row.push({
        markdown: onOneLine(content),
        isHeader: node.nodeName === "TH",
        columns: Math.min(spanOf(node, "colspan"), MAX_COLUMN_SPAN),
        rows: spanOf(node, "rowspan"),
      });
      return "";
    },
  });
  turndown.addRule("table", {
    filter: "table",
    replacement(_content: string, node: HtmlNode): string {
      const { caption, rows } = tableOf(node);
      const cells = [...rows.values()];
      const grid = layOut(cells, spend).filter((row) => row.some(Boolean));
      if (grid.length > 0 && isKeyValue(cells)) grid.unshift([]);
      const body = isInCell(node) ? asLines(grid) : asTable(grid);
      return `\n\n${caption}\n\n${body}\n\n`;
    },
  });
}

function spanOf(node: HtmlNode, attribute: string): number {
  const span = Number.parseInt(node.getAttribute(attribute) ?? "", 10) || 1;
  return Math.max(span, 1);
}

function onOneLine(markdown: string): string {
  const lines = markdown.split("\n").map((line) => line.trim());
  return lines.filter(Boolean).join("<br>");
}

/** Headers down the side: the first row is then data like any other. */
function isKeyValue(rows: Cell[][]): boolean {
  const startWithHeaders = rows.every((row) => row[0]?.isHeader);
  return startWithHeaders && rows[0]?.some((cell) => !cell.isHeader) === true;
}

/** A label that spans rows is repeated in each, because a row may be quoted on its own. */
function layOut(rows: Cell[][], spend: (cells: number) => void): string[][] {
  const grid: string[][] = rows.map(() => []);
  let width = 0;
  for (const [top, row] of rows.entries()) {
    let left = 0;
    for (const { markdown, columns, rows: height } of row) {
      while (grid[top]?.[left] !== undefined) left += 1;
      const right = left + columns;
      spend(Math.max(right - width, 0) * rows.length);
      width = Math.max(width, right);
      const repeated = markdown.length <= MAX_REPEATED_LENGTH ? markdown : "";
      for (const [offset, line] of grid.slice(top, top + height).entries()) {
        line[left] = offset === 0 ? markdown : repeated;
        for (let column = left + 1; column < right; column++) line[column] = "";
      }
      left = right;
    }
  }
  return grid;
}

/** Markdown has no table within a table. */
function asLines(grid: string[][]): string {
  return grid.map((row) => row.filter(Boolean).join("; ")).join("\n");
}
