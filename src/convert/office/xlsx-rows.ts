import { strFromU8 } from "fflate";
import { Parser } from "htmlparser2";
import { descendants, type Parts, parsePart, relatedPart, relationshipsOf } from "./archive.js";

const OUTLINE_LEVELS = [1, 2, 3, 4, 5, 6, 7];
const CONDITION = /^(filters|customFilters|top10|dynamicFilter|colorFilter|iconFilter)$/;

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

interface Scan {
  /** Hidden, and in no collapsed group. */
  hidden: number[];
  /** The first and last row of each filter that has a condition. */
  filters: [number, number][];
}

interface Row {
  number: number;
  level: number;
  isHidden: boolean;
}

/** A sheet is too large to be held as a tree a second time. */
function scan(part: Uint8Array = new Uint8Array()): Scan {
  const rows: Row[] = [];
  const filters: Scan["filters"] = [];
  let range: [number, number] | undefined;
  const onopentag = (tag: string, attributes: Record<string, string>): void => {
    const { r, hidden = "", outlineLevel, ref } = attributes;
    const name = tag.slice(tag.indexOf(":") + 1);
    if (name === "row") {
      const number = r ? Number(r) : (rows.at(-1)?.number ?? 0) + 1;
      rows.push({ number, level: Number(outlineLevel ?? 0), isHidden: /^(1|true)$/.test(hidden) });
    }
    if (name === "autoFilter") range = ref?.match(/\d+/g)?.map(Number) as [number, number];
    if (range && CONDITION.test(name)) filters.push(range);
  };
  new Parser({ onopentag }, { xmlMode: true }).end(strFromU8(part));
  const collapsed = new Set(OUTLINE_LEVELS.flatMap((level) => collapsedAt(level, rows)));
  const byHand = rows.filter((row) => row.isHidden && !collapsed.has(row));
  return { hidden: byHand.map(({ number }) => number), filters };
}

/** A group is a run of rows of at least that level. It is collapsed if all of them are hidden. */
function collapsedAt(level: number, rows: Row[]): Row[] {
  const groups: Row[][] = [];
  for (const row of rows.filter((one) => one.level >= level)) {
    const last = groups.at(-1);
    if (last?.at(-1)?.number === row.number - 1) last.push(row);
    else groups.push([row]);
  }
  return groups.filter((group) => group.every(({ isHidden }) => isHidden)).flat();
}
