// Credentials in Markdown tables: under a heading such as "Password", or beside such a label.
import { isCredential } from "./assignments.js";
import { KEYWORD, type Name, readName } from "./names.js";
import { isCode, JUDGED_LENGTH, type Span } from "./values.js";

const MAX_LABEL_LENGTH = 40;

export function* findInTables(text: string): Generator<Span> {
  let columns: (Name | undefined)[] = [];
  let previousEnd = -1;
  for (const row of text.matchAll(/^[ \t]{0,8}\|.*/gm)) {
    const cells = [...row[0].matchAll(/\|[ \t`*]*([^|]*)/dg)].map((cell) => ({
      value: withoutClosingMarks(cell[1] ?? ""),
      start: row.index + (cell.indices?.[1]?.[0] ?? 0),
    }));
    const labels = cells.map(({ value }) => labelOf(value));
    const isHeader =
      previousEnd < 0 ||
      row.index > previousEnd + "\r\n".length ||
      text.startsWith("\n\n", previousEnd);
    previousEnd = row.index + row[0].length;
    if (isHeader) columns = [];
    for (const [column, { value, start }] of cells.entries()) {
      const name = columns[column] ?? labels[column - 1];
      if (!name || /\s/.test(value)) continue;
      const judged = value.slice(0, JUDGED_LENGTH);
      if (isCode(judged) || !isCredential(name, judged, "prose")) continue;
      yield { kind: name.kind, start, end: start + value.length };
    }
    if (isHeader) columns = labels;
  }
}

function labelOf(cell: string): Name | undefined {
  return cell.length <= MAX_LABEL_LENGTH && cell.search(KEYWORD) >= 0 ? readName(cell) : undefined;
}

function withoutClosingMarks(cell: string): string {
  let end = cell.length;
  while (end > 0 && " \t`*".includes(cell.charAt(end - 1))) end--;
  return cell.slice(0, end);
}
