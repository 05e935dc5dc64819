import { convertBinary } from "@borgar/xlsx-convert";
import { format, getFormatDateInfo, isDateFormat, isValidFormat } from "numfmt";
import { asCell, asLine, asLink } from "../../text/markdown/writing.js";
import { type ConvertedFile, joinSections } from "../converted-file.js";
import { checkCellCount, gridToMarkdown } from "../tables/grid.js";
import { authorOf, checkContainer, xmlParts } from "./archive.js";
import { rowsHiddenByHand } from "./xlsx-rows.js";

type Workbook = Awaited<ReturnType<typeof convertBinary>>;
type Sheet = Workbook["sheets"][number];
type Cell = Sheet["cells"][string];

const MAX_XML_MEGABYTES = 50;
const DAYS_FROM_1900_TO_1904 = 1462;

/** A heading and a table for each sheet. */
export async function convertXlsx(bytes: Uint8Array, url: string): Promise<ConvertedFile> {
  checkContainer(bytes, ".xlsx");
  const parts = xmlParts(bytes, MAX_XML_MEGABYTES);
  const hiddenRowsOf = rowsHiddenByHand(parts);
  let leftOut = 0;
  const workbook = await convertBinary(Buffer.from(bytes), "workbook.xlsx", {
    skipStyledEmptyCells: true,
    imageCallback: () => "",
  });
  const sections = workbook.sheets.flatMap((sheet) => {
    if (sheet.hidden) return [];
    const { grid, hiddenRows } = gridOf(sheet, workbook, hiddenRowsOf(sheet.name));
    const table = gridToMarkdown(grid);
    leftOut += hiddenRows;
    // Excel's own way to link to a sheet.
    const place = `'${encodeURIComponent(sheet.name.replaceAll("'", "''"))}'!A1`;
    return table
      ? { markdown: `## ${asLine(sheet.name)}\n\n${table}`, url: `${url}#${place}` }
      : [];
  });
  const rows = leftOut === 1 ? "1 hidden row was" : `${leftOut} hidden rows were`;
  const warning = leftOut > 0 ? `${rows} left out. Unhide a row to have it indexed.` : undefined;
  return { author: authorOf(parts), warning, ...joinSections(sections) };
}

/** Only the rows and columns in use, since one stray cell can lie a million rows down. */
function gridOf(
  sheet: Sheet,
  workbook: Workbook,
  hiddenRows: Set<number>,
): { grid: string[][]; hiddenRows: number } {
  const hidden = sheet.columns?.filter(({ size }) => size === 0) ?? [];
  const filled = Object.entries(sheet.cells)
    .map(([address, cell]) => ({ ...placeOf(address), text: cellText(cell, workbook) }))
    .filter(({ text }) => text)
    .filter(({ column }) => !hidden.some(({ start, end }) => start <= column && column <= end));
  const cells = filled.filter(({ row }) => !hiddenRows.has(row));
  const rows = ranks(cells.map(({ row }) => row));
  const columns = ranks(cells.map(({ column }) => column));
  checkCellCount(rows.size * columns.size);
  const grid = Array.from(rows, () => new Array<string>(columns.size).fill(""));
  const rowAt = (row: number): string[] => grid[rows.get(row) ?? -1] ?? [];
  for (const { row, column, text } of cells) rowAt(row)[columns.get(column) ?? 0] = text;

  // A label that spans rows is repeated in each, because a row may be quoted on its own.
  for (const range of sheet.merges ?? []) {
    const [from, to] = range.split(":").map(placeOf);
    const column = from && columns.get(from.column);
    if (!from || !to || column === undefined) continue;
    for (let row = from.row + 1; row <= to.row; row++) {
      rowAt(row)[column] = rowAt(from.row)[column] ?? "";
    }
  }
  return { grid, hiddenRows: new Set(filled.map(({ row }) => row)).size - rows.size };
}

/** Both count from 1. */
function placeOf(address: string): { row: number; column: number } {
  const letters = [...address.replace(/[^A-Z]/g, "")];
  const column = letters.reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
  return { row: Number(address.replace(/\D/g, "")), column };
}

function ranks(numbers: number[]): Map<number, number> {
  const sorted = [...new Set(numbers)].sort((a, b) => a - b);
  return new Map(sorted.map((number, rank) => [number, rank]));
}

function cellText({ v: value, s: style, l: link }: Cell, workbook: Workbook): string {
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  if (typeof value !== "number") return asLink(asCell(value ?? ""), link);
  const written = workbook.styles?.[style ?? 0]?.numberFormat;
  const pattern = written && isValidFormat(written) ? written : "General";
  // Excel would show a long number, such as a phone number, as 4.91512E+11.
  if (pattern === "General" && Number.isSafeInteger(value)) return String(value);
  if (!isDateFormat(pattern)) return asCell(format(pattern, value));

  const { year, month, day, hours } = getFormatDateInfo(pattern);
  const isFrom1904 = workbook.calculationProperties?.epoch === 1904 && (year || month || day);
  // The order of day and month depends on the reader's country, and the file does not say.
  const isAmbiguous = year && day && !/mmm/i.test(pattern);
  const iso = hours ? "yyyy-mm-dd hh:mm" : "yyyy-mm-dd";
  const days = value + (isFrom1904 ? DAYS_FROM_1900_TO_1904 : 0);
  return asCell(format(isAmbiguous ? iso : pattern, days));
}
