import { strFromU8 } from "fflate";
import { Parser } from "htmlparser2";
import { descendants, type Parts, parsePart, relatedPart, relationshipsOf } from "./archive.js";

/**
 * By the sheet's name, the rows that someone hid by hand. Excel marks a row that a filter or a
 * collapsed group hides in the same way, but those are data that any reader brings back with a click.
 */
export function rowsHiddenByHand(parts: Parts): (sheet: string) => Set<number> {
  const workbook = relatedPart(parts, "officeDocument");
  const related = relationshipsOf(parts, workbook);
  const sheets = parsePart(parts, workbook);
  return (name) => {
    const sheet = [...descendants(sheets, "sheet"), ...descendants(sheets, "x:sheet")].find(
      ({ attribs }) => attribs.name === name,
    );
    const path = related.get(sheet?.attribs["r:id"])?.target ?? "";
    const tables = [...relationshipsOf(parts, path).values()].filter(
      ({ type }) => type === "table",
    );
    // Most sheets hide no row, and are not worth a second reading.
    const { buffer, byteOffset, length } = parts[path] ?? new Uint8Array();
    if (!Buffer.from(buffer, byteOffset, length).includes("hidden")) return new Set();
    const scans = [path, ...tables.map(({ target }) => target)].map((part) => scan(parts[part]));
    const filters = scans.flatMap(({ filters }) => filters);
    const hidden = scans.flatMap(({ hidden }) => hidden);
    return new Set(
      hidden.filter((row) => !filters.some(([head, last]) => head < row && row <= last)),
    );
  };
}

/** A sheet is too large to be held as a tree a second time. */
function scan(part: Uint8Array = new Uint8Array()): {
  hidden: number[];
  filters: [number, number][];
} {
  const found: ReturnType<typeof scan> = { hidden: [], filters: [] };
  let row = 0;
  let range: [number, number] | undefined;
  const onopentag = (
    tag: string,
    { r, hidden, outlineLevel, ref }: Record<string, string>,
  ): void => {
    const name = tag.slice(tag.indexOf(":") + 1);
    if (name === "row") {
      row = r ? Number(r) : row + 1;
      const isGrouped = Number(outlineLevel) > 0;
      if ((hidden === "1" || hidden === "true") && !isGrouped) found.hidden.push(row);
    }
    if (name === "autoFilter") range = ref?.match(/\d+/g)?.map(Number) as [number, number];
    // A filter's buttons hide nothing until a column has a condition.
    if (
      /^(filters|customFilters|top10|dynamicFilter|colorFilter|iconFilter)$/.test(name) &&
      range
    ) {
      found.filters.push(range);
    }
  };
  new Parser({ onopentag }, { xmlMode: true }).end(strFromU8(part));
  return found;
}
