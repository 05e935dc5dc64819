import type { Candidate } from "../retrieval/candidates.js";
import type { Span } from "../text/sentences.js";
import { introduces, type Quote } from "./quotes.js";

/** Connected text from one passage. */
export interface Excerpt extends Span {
  source: Candidate;
  /** In order. */
  quotes: Quote[];
  /** The sum of its quotes' chances. */
  chance: number;
}

/** What an answer pays, in the chance of holding the fact. More text is quoted if it gains more. */
export const COSTS = {
  character: 0.0003,
  /** For a break in the text, or another section. */
  furtherExcerpt: 0.01,
  furtherPage: 0.02,
  /** For an answer that is no longer short. */
  length: 0.2,
};

const SHORT_ANSWER_CHARACTERS = 690;
const MARKS_AND_BREAKS = 8;
const MOST_EXCERPTS = 3;
const MOST_PAGES = 2;
export const MOST_POSSIBLE = 3;
export const LONGEST_POSSIBLE = 700;
/** Longer lists and tables are quoted by the item, also under the sentence that introduces them. */
const SHORT_BLOCK_CHARACTERS = 1200;

/** A sentence that opens like this leans on the one before it. */
const LEANS =
  /^\W*(this|that|these|those|it|its|they|their|he|she|such|however|but|so|then|also|otherwise|instead|therefore|for example|in (that|this) case|if (so|not)|yes|no)\b/i;

/** The excerpts that are worth their length. The one with the likeliest quote comes first. */
export function chooseExcerpts(quotes: Quote[]): Excerpt[] {
  const all = excerptsOf(quotes);
  const [short, long] = [fill(all, SHORT_ANSWER_CHARACTERS), fill(all, Infinity)];
  const chanceOf = (some: Excerpt[]): number => some.reduce((sum, { chance }) => sum + chance, 0);
  const peakOf = (excerpt: Excerpt): number => Math.max(...excerpt.quotes.map((one) => one.chance));
  const isLongBetter = short.length === 0 || chanceOf(long) - chanceOf(short) > COSTS.length;
  return (isLongBetter ? long : short).sort((a, b) => peakOf(b) - peakOf(a));
}

/** Takes the excerpt that gains most, for as long as one gains anything and there is room. */
function fill(all: Excerpt[], characters: number): Excerpt[] {
  const chosen: Excerpt[] = [];
  let room = characters;
  let open = all;
  while (chosen.length < MOST_EXCERPTS) {
    const pages = new Set(chosen.map(({ source }) => source.passage.document));
    const isOnNewPage = ({ source }: Excerpt): boolean => !pages.has(source.passage.document);
    const lengthOf = (excerpt: Excerpt): number => {
      const label = labelOf(excerpt.source.passage, isOnNewPage(excerpt));
      return label.length + excerpt.end - excerpt.start + MARKS_AND_BREAKS;
    };
    const gainOf = (excerpt: Excerpt): number => {
      const gain = excerpt.chance - COSTS.character * lengthOf(excerpt) * densityOf(excerpt);
      if (chosen.length === 0) return gain;
      return gain - COSTS.furtherExcerpt - (isOnNewPage(excerpt) ? COSTS.furtherPage : 0);
    };
    open = open.filter(
      (one) => lengthOf(one) <= room && (pages.size < MOST_PAGES || !isOnNewPage(one)),
    );
    if (open.length === 0) break;
    const best = bestOf(open, gainOf);
    if (chosen.length > 0 && gainOf(best) <= 0) break;
    room -= lengthOf(best);
    chosen.push(best);
    open = open.filter((other) => !overlaps(best, other) && !repeats(best, other));
  }
  return chosen;
}

/** The line above an excerpt: its heading, after its page's title where a page is first quoted. */
export function labelOf(passage: Candidate["passage"], withTitle: boolean): string {
  const { title, headings, outdated } = passage;
  const names = new Set([...(withTitle ? [title] : []), headings.at(-1) ?? title]);
  const label = [...names].join(" > ").replace(/[\\*_`[\]<]/g, "\\$&");
  return `**${label.replace(/\s+/g, " ").trim()}**${outdated && withTitle ? " (outdated)" : ""}`;
}

/** The excerpts that are likeliest to answer, whatever their pages, each within the limit. */
export function possibleExcerpts(quotes: Quote[]): Excerpt[] {
  const chosen: Excerpt[] = [];
  const singles = quotes.map((quote) => clipped(toExcerpt([quote])));
  let open = [...excerptsOf(quotes), ...singles].filter(
    ({ start, end }) => end - start <= LONGEST_POSSIBLE,
  );
  while (open.length > 0 && chosen.length < MOST_POSSIBLE) {
    const best = bestOf(open, ({ chance }) => chance);
    chosen.push(best);
    open = open.filter((other) => !overlaps(best, other) && !repeats(best, other));
  }
  return chosen;
}

/** Every run of a passage's quotes that stands by itself. */
function excerptsOf(quotes: Quote[]): Excerpt[] {
  return [...new Set(quotes.map(({ source }) => source))].flatMap((source) => {
    const own = quotes.filter((quote) => quote.source === source);
    const needs = own.map((_, at) => neededBy(own, at));
    return own.flatMap((_, first) => {
      const runs: Excerpt[] = [];
      let reach = first;
      for (const [offset, [from, to]] of needs.slice(first).entries()) {
        if (from < first) break;
        reach = Math.max(reach, to);
        if (reach === first + offset) runs.push(toExcerpt(own.slice(first, reach + 1)));
      }
      return runs;
    });
  });
}

/** The first and last of a passage's quotes without which this one cannot be understood. */
function neededBy(own: Quote[], at: number): [from: number, to: number] {
  const quote = own[at] as Quote;
  const needed = [at];
  const follows = own[at - 1]?.kind === "sentence";
  if (quote.kind === "sentence" && follows && LEANS.test(quote.plain)) needed.push(at - 1);
  // A question in the text, or a label, is only there for what comes next.
  if (/[?？:：]$/.test(quote.plain) && own[at + 1]) needed.push(at + 1);

  const isShort = ({ start, end }: Span): boolean => end - start <= SHORT_BLOCK_CHARACTERS;
  for (const [index, other] of own.entries()) {
    const isItsList = introduces(quote, other) && isShort(quote.introduces as Span);
    const isItsIntroduction =
      introduces(other, quote) && quote.kind !== "row" && isShort(other.introduces as Span);
    if (isItsList || isItsIntroduction) needed.push(index);
  }
  return [Math.min(...needed), Math.max(...needed)];
}

function toExcerpt(quotes: Quote[]): Excerpt {
  const [{ source, start }] = quotes as [Quote];
  const chance = quotes.reduce((sum, quote) => sum + quote.chance, 0);
  return { source, start, end: quotes.at(-1)?.end ?? start, quotes, chance };
}

/** Its beginning, up to the end of a line or a word. */
function clipped(excerpt: Excerpt): Excerpt {
  const { source, start, end, chance } = excerpt;
  if (end - start <= LONGEST_POSSIBLE) return excerpt;
  const text = source.passage.text.slice(start, start + LONGEST_POSSIBLE);
  const length = [/\n[^\n]{0,200}$/, /\s\S{0,99}$/, /.$/su].map((gap) => text.search(gap));
  const kept = length.find((one) => one > 0) ?? text.length;
  return { ...excerpt, end: start + kept, chance: (chance * kept) / (end - start) };
}

/** A Chinese character says as much as several letters. */
function densityOf({ source }: Excerpt): number {
  return /\p{Script=Han}{4}/u.test(source.passage.text) ? 3 : 1;
}

function bestOf(excerpts: Excerpt[], worth: (excerpt: Excerpt) => number): Excerpt {
  return excerpts.reduce((best, other) => (worth(other) > worth(best) ? other : best));
}

function overlaps(a: Excerpt, b: Excerpt): boolean {
  return a.source === b.source && a.start < b.end && b.start < a.end;
}

/** Whether the second says only what the first does. */
function repeats(a: Excerpt, b: Excerpt): boolean {
  return b.quotes.every(({ plain }) => a.quotes.some((quote) => quote.plain === plain));
}
