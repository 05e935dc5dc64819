// Running headers, footers and page numbers, which would otherwise interrupt every page's text.
import type { Line } from "./lines.js";

const EDGE_LINES = 3;
/** The share of the page's height, at the top and at the bottom, where they can be. */
const MARGIN = 0.13;
/** A number that says it counts pages, or that stands apart. The 2 of "Step 2" does neither. */
const PAGE_NUMBER =
  /(?<=^|[|•·–—-] ?)\d{1,4}(?=$| ?[|•·–—-])|(?<=(?:page|seite|página|pagina|стр\.|p\.|第) ?)\d{1,4}|\b\d{1,4}(?= ?(?:\/|of|von|de|sur) ?\d)/i;
/** Fewer letters than this, and a line is only a page number. */
const SHORTEST_HEADER = 9;

export interface Page {
  height: number;
  lines: Line[];
}

/** The pages without them, and one copy of each header and footer. */
export function withoutMargins(pages: Page[]): { bodies: Line[][]; repeated: string[] } {
  const candidates = pages.map(marginLines);
  const counts = new Map<string, number>();
  for (const [index, lines] of candidates.entries()) {
    for (const key of new Set(lines.flatMap((line) => keysOf(line, index)))) {
      counts.set(key, (counts.get(key) ?? 0) + 1);
    }
  }
  // A chapter's name runs over its own pages only, so three are enough in any document.
  const enough = Math.max(Math.min(pages.length, 3), 2);
  const repeated = new Map<string, string>();
  const bodies = pages.map(({ lines }, index) => {
    const dropped = new Set<Line>();
    for (const line of candidates[index] ?? []) {
      const key = keysOf(line, index).find((one) => (counts.get(one) ?? 0) >= enough);
      if (!key) continue;
      dropped.add(line);
      const letters = line.text.replace(/\P{L}/gu, "").length;
      const isNumberOnly = letters < SHORTEST_HEADER && PAGE_NUMBER.test(line.text);
      if (!isNumberOnly && !repeated.has(key)) repeated.set(key, line.text);
    }
    return lines.filter((line) => !dropped.has(line));
  });
  return { bodies, repeated: [...new Set(repeated.values())] };
}

/** The outermost lines, if a gap sets them apart from the body. A table's header has none. */
function marginLines({ height, lines }: Page): Line[] {
  const downwards = lines.toSorted((a, b) => a.y - b.y);
  return [downwards, downwards.toReversed()].flatMap((inwards) => {
    const edge = inwards.slice(0, EDGE_LINES);
    const last = edge.findLastIndex(({ y, size }, index) => {
      const isInMargin = y < height * MARGIN || y > height * (1 - MARGIN);
      return isInMargin && Math.abs((inwards[index + 1]?.y ?? Infinity) - y) > size * 1.8;
    });
    return edge.slice(0, last + 1);
  });
}

/** Equal on pages that repeat a line in its place, as it is or with a number that counts pages. */
function keysOf({ cells, y }: Line, page: number): string[] {
  const text = cells.map((cell) => cell.text.trim()).join(" | ");
  const counted = text.replace(PAGE_NUMBER, (digits) => `#${Number(digits) - page}`);
  return [text, counted].map((key) => `${Math.round(y / 4)} ${key}`);
}
