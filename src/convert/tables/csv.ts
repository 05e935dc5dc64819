import Papa from "papaparse";
import { UnindexableError } from "../../core/errors.js";
import { decodeText } from "../../text/decode.js";
import { asCell } from "../../text/markdown/writing.js";
import type { ConvertedFile } from "../converted-file.js";
import { gridToMarkdown } from "./grid.js";

const DELIMITERS = [",", ";", "\t", "|"];
const SAMPLE_ROWS = 50;

export function convertCsv(bytes: Uint8Array): ConvertedFile {
  const text = decodeText(bytes);
  // Excel's way to name the delimiter.
  const named = /^"?sep=(.)"?\n/i.exec(text);
  if (named) return convertRows(text.slice(named[0].length), named[1] ?? ",");
  const scores = DELIMITERS.map((delimiter) => rowsOfOneWidth(text, delimiter));
  return convertRows(text, DELIMITERS[scores.indexOf(Math.max(...scores))] ?? ",");
}

export function convertTsv(bytes: Uint8Array): ConvertedFile {
  return convertRows(decodeText(bytes), "\t");
}

/** Papa Parse's own guess is misled by title rows and by decimal commas. */
function rowsOfOneWidth(text: string, delimiter: string): number {
  const { data } = Papa.parse<string[]>(text, { delimiter, preview: SAMPLE_ROWS });
  const widths = data.map((row) => row.length).filter((width) => width > 1);
  return Math.max(0, ...widths.map((width) => widths.filter((other) => other === width).length));
}

function convertRows(text: string, delimiter: string): ConvertedFile {
  const { data, errors } = Papa.parse<string[]>(text, { delimiter });
  // Every row after such a mark would end up in one cell.
  const unclosed = errors.find(({ type }) => type === "Quotes");
  if (unclosed) {
    const row = (unclosed.row ?? 0) + 1;
    throw new UnindexableError(`Row ${row} has a stray quotation mark. Close it, or double it.`);
  }
  return { markdown: gridToMarkdown(data.map((row) => row.map(asCell))), anchors: [] };
}
