import { UnindexableError } from "../../core/errors.js";
import { asTable } from "../../text/markdown/writing.js";

const MAX_CELLS = 1_000_000;

export function checkCellCount(cells: number): void {
  if (cells <= MAX_CELLS) return;
  throw new UnindexableError(`It has a table of more than ${MAX_CELLS} cells. Split it up.`);
}

/** A sheet as a table, without its empty rows and columns. Cells hold Markdown on one line. */
export function gridToMarkdown(grid: string[][]): string {
  const rows = grid.filter((row) => row.some(Boolean));
  // A title or a note often stands above the header, alone in its row.
  const header = rows.findIndex((row) => row.filter(Boolean).length > 1);
  const above = rows.splice(0, header < 0 ? rows.length : header);

  const used = new Set(rows.flatMap((row) => row.flatMap((cell, column) => (cell ? column : []))));
  checkCellCount(used.size * rows.length);
  const columns = [...used].sort((a, b) => a - b);
  const table = asTable(rows.map((row) => columns.map((column) => row[column] ?? "")));
  return [...above.map((row) => row.join("")), table].filter(Boolean).join("\n\n");
}
