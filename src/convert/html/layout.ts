import type { CheerioAPI } from "cheerio";
import type { Element } from "domhandler";

const HEADINGS = "h1, h2, h3, h4, h5, h6";
/** No cell of data holds these. */
const BLOCKS = `${HEADINGS}, table, ul, ol, pre, p + p, br + br`;
const LONGEST_DATUM = 200;

/** Older sites and emails place their menu and their content with a table. */
export function unwrapLayoutTables($: CheerioAPI): void {
  for (const table of $("table")) {
    const sections = $(table).children().toArray();
    const rows = sections.flatMap((section) => $(section).children("tr").toArray());
    const cells = rows.flatMap((row) => $(row).children().toArray());
    const isMarked = /^(?:presentation|none)$/.test(table.attribs.role ?? "");
    if (!isMarked && !isLayout($, rows.length, cells)) continue;
    for (const element of [table, ...sections, ...rows, ...cells]) element.tagName = "div";
  }
}

function isLayout($: CheerioAPI, rows: number, cells: Element[]): boolean {
  if (cells.some(({ tagName }) => tagName === "th")) return false;
  const lengths = cells.map((cell) => $(cell).text().trim().length);
  if (rows === 1) {
    const hasBlocks = cells.some((cell) => $(cell).find(BLOCKS).length > 0);
    const isProse = lengths.some((length) => length > LONGEST_DATUM);
    return hasBlocks || isProse || lengths.filter(Boolean).length === 1;
  }
  // Between a banner and a footer, one cell holds most of the text, and its headings.
  const total = lengths.reduce((sum, length) => sum + length, 0);
  const main = cells[lengths.findIndex((length) => length > total / 2)];
  return main !== undefined && $(main).find(HEADINGS).length > 0;
}
