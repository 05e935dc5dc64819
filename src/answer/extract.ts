import type { Scope, StoredPassage } from "../store/scope.js";
import { type Block, blocksOf } from "../text/blocks.js";
import { Lines } from "../text/lines.js";
import { type Span, trimSpan } from "../text/sentences.js";
import { Citations } from "./citations.js";
import type { Quote } from "./quotes.js";

/** A stretch of one passage that goes into the answer. */
interface Excerpt extends Span {
  source: StoredPassage;
  /** Shown above rows that are quoted without the top of their table. */
  header?: string;
}

const MOST_QUOTES = 4;
/** A quote further behind the best than this adds length and no answer. */
const MARGIN = 4;
const ENOUGH_CHARACTERS = 700;
/** A longer list or table is given only in part. */
const MOST_BLOCK_CHARACTERS = 5000;

/** The answer in the pages' own words: the best quotes, each widened to what belongs with it. */
export async function extractAnswer(
  scope: Scope,
  ranked: Quote[],
): Promise<{ text: string; citations: Citations }> {
  const [best] = ranked as [Quote];
  const excerpts: Excerpt[] = [];
  let quoted = 0;
  for (const quote of ranked.filter(({ score }) => score >= best.score - MARGIN)) {
    const said = excerpts.map(textOf).join("\n");
    if (quoted === MOST_QUOTES || said.length > ENOUGH_CHARACTERS) break;
    if (said.includes(textOf({ ...quote.unit, source: quote.source }))) continue;
    // Steps that are merely also relevant would read as part of the answer.
    const isElsewhere =
      quote.source.passage.headings.join() !== best.source.passage.headings.join();
    if (quote.unit.kind === "step" && isElsewhere) continue;
    const widened = await widen(scope, quote);
    if (quoted > 0 && widened.map(textOf).join("").length > ENOUGH_CHARACTERS) continue;
    excerpts.push(...widened);
    quoted++;
  }

  const citations = new Citations();
  const parts = inReadingOrder(excerpts).map((excerpt) =>
    rendered(excerpt, citations.add(excerpt.source, excerpt)),
  );
  return { text: parts.join("\n\n"), citations };
}

function textOf({ source, start, end }: Excerpt): string {
  return source.passage.text.slice(start, end);
}

/** A step brings all the steps, and an introduction what it introduces, from any passage. */
async function widen(scope: Scope, { source, unit }: Quote): Promise<Excerpt[]> {
  const own: Excerpt = { source, start: unit.start, end: unit.end, header: unit.header };
  const { document, text, lines } = source.passage;
  const isIndented = /^[ \t]/.test(text.slice(text.lastIndexOf("\n", unit.start) + 1));
  if (unit.kind !== "step" && !unit.introduces && !isIndented) return [own];

  const markdown = (await scope.document(document))?.markdown ?? "";
  const all = new Lines(markdown);
  const line = lines[0] + new Lines(text).numbers(unit.introduces ?? unit)[0] - 2;
  const block = blocksOf(markdown, all.all).find(({ from, to }) => from <= line && line < to);
  if (!block || !(block.ordered || (unit.introduces && block.from === line))) {
    return [{ ...own, end: unit.introduces?.end ?? own.end }];
  }
  const { start, end } = all.span(block.from, block.to);
  if (end - start > MOST_BLOCK_CHARACTERS)
    return [{ ...own, ...(unit.introduces ? { end: unit.introduces.end } : unit.block) }];
  const parts = (await scope.passagesOf(document)).flatMap((one) =>
    partOf(one.id === source.id ? source : one, block),
  );
  return [own, ...parts];
}

function partOf(source: StoredPassage, { from, to }: Block): Excerpt[] {
  const {
    text,
    lines: [first, last],
  } = source.passage;
  if (last <= from || first > to) return [];
  const span = new Lines(text).span(Math.max(0, from + 1 - first), to + 1 - first);
  return [{ source, ...trimSpan(text, span) }];
}

/** Documents in the order of their best quote, each from top to bottom, with neighbours joined. */
function inReadingOrder(excerpts: Excerpt[]): Excerpt[] {
  const documents = excerpts.map(({ source }) => source.passage.document);
  const place = ({ source: { passage } }: Excerpt): number => documents.indexOf(passage.document);
  const sorted = excerpts.toSorted(
    (a, b) =>
      place(a) - place(b) ||
      a.source.passage.lines[0] - b.source.passage.lines[0] ||
      Number(a.source.id - b.source.id) ||
      a.start - b.start,
  );
  const joined: Excerpt[] = [];
  for (const excerpt of sorted) {
    const last = joined.at(-1);
    const gap = last && excerpt.source.passage.text.slice(last.end, excerpt.start);
    if (last?.source.id === excerpt.source.id && !gap?.trim())
      last.end = Math.max(last.end, excerpt.end);
    else joined.push({ ...excerpt });
  }
  return joined;
}

function rendered(excerpt: Excerpt, n: number): string {
  // A page's own footnote marks would pass for citations.
  const text = textOf(excerpt).replace(
    /(`+)[\s\S]*?\1|(?<![\w\]])\[(\d+)\](?![(:])/g,
    (match, _, note) => (note ? `(${note})` : match),
  );
  const { header = excerpt.start === 0 ? excerpt.source.passage.context : undefined } = excerpt;
  const columns = header?.replace(/^\s*\||\|\s*$/g, "").split(/(?<!\\)\|/).length ?? 0;
  const top = header ? `${header}\n|${" --- |".repeat(columns)}\n` : "";
  const endsInBlock = Boolean(header) || /(```|~~~|\|)\s*$/.test(text);
  return `${top}${text}${endsInBlock ? "\n\n" : " "}[${n}]`;
}
