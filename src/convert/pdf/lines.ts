// A PDF holds pieces of text and their places. This gathers them into lines.

/** A piece of text, in points from the top left corner of the page as it is shown. */
export interface Run {
  text: string;
  left: number;
  right: number;
  /** Of the baseline. */
  y: number;
  size: number;
}

export interface Line extends Run {
  /** Its stretches between wide gaps: the cells of a table, or the lines of several columns. */
  cells: Run[];
  /** From 1, if it was taken out of a row of several columns. */
  column?: number;
}

/** As shares of the text's size. */
const WORD_GAP = 0.15;
const CELL_GAP = 1.2;
const BASELINE_SHIFT = 0.6;

/** The dots between a chapter and its page number. */
const DOT_LEADER = / ?(?:\. ?){5,}/g;

/** A bullet or a number is set apart from its text, but is no column. */
export const LIST_MARK =
  /^(?:[•◦▪●○■‣–*-]|\(?(?:\d{1,2}(?:\.\d{1,2})*|[a-z]|[ivx]{1,4})[.)])(?: |$)/;

/** In the order in which they were drawn, which is most often the order of reading. */
export function linesOf(runs: Run[]): Line[] {
  const rows: Run[][] = [];
  let hasSpace = false;
  for (const run of runs) {
    if (!run.text.trim()) {
      hasSpace = true;
      continue;
    }
    const row = rows.at(-1);
    const last = row?.at(-1);
    const size = Math.max(run.size, last?.size ?? 0);
    if (!row || !last || Math.abs(run.y - last.y) > size * BASELINE_SHIFT) {
      rows.push([{ ...run }]);
    } else {
      const gap = Math.max(run.left - last.right, last.left - run.right);
      const isAfterMark = last.text.length < 9 && LIST_MARK.exec(last.text)?.[0] === last.text;
      if (gap > size * CELL_GAP && !isAfterMark) row.push({ ...run });
      else append(last, run, hasSpace || gap > size * WORD_GAP);
    }
    hasSpace = false;
  }
  return rows.map(lineOf);
}

function append(cell: Run, run: Run, hasSpace: boolean): void {
  // A footnote's mark must not decide the line's size or place.
  if (run.text.length > cell.text.length) Object.assign(cell, { y: run.y, size: run.size });
  cell.text += hasSpace ? ` ${run.text}` : run.text;
  cell.left = Math.min(cell.left, run.left);
  cell.right = Math.max(cell.right, run.right);
}

export function lineOf(cells: Run[]): Line {
  const text = cells.map((cell) => cell.text).join(" ");
  return {
    text: text.replace(/\s+/g, " ").replace(DOT_LEADER, " … ").trim(),
    left: cells.reduce((left, cell) => Math.min(left, cell.left), Infinity),
    right: cells.reduce((right, cell) => Math.max(right, cell.right), -Infinity),
    y: cells[0]?.y ?? 0,
    size: cells[0]?.size ?? 0,
    cells,
  };
}

export function endsSentence(text: string): boolean {
  return /[.!?:。！？：]["'”’)\]」]{0,2}$/.test(text.slice(-3));
}

export function startsInLowerCase(text: string): boolean {
  return /^\p{Ll}/u.test(text) && !LIST_MARK.test(text);
}

/** Of the scripts that put no space between words. */
export const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}，。、；：]/u;
