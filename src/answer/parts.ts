import type { Scope, StoredPassage } from "../store/scope.js";
import { Lines } from "../text/lines.js";
import type { Span } from "../text/sentences.js";

/** Connected text of one page, with the passages that make it up. */
export interface Part {
  document: string;
  lines: Lines;
  /** The number in the page of its first line. */
  firstLine: number;
  /** In order. */
  pieces: Piece[];
}

/** Some text of a page. Whatever is quoted or returned is cut from one of these, never written. */
export interface Place extends Span {
  part: Part;
  /** The header of the table, or the opening fence of the code, in the middle of which it starts. */
  context?: string;
}

/** The place of a passage. */
export interface Piece extends Place {
  source: StoredPassage;
}

export interface Pieces {
  /** For the passages that they were read around. */
  of(passage: StoredPassage): Piece;
  /** The same, except that front matter gives the start of its page's text, if there is any. */
  forText(passage: StoredPassage): Piece;
}

/** Few passages are shorter, so no more than a result's size in these can be needed beside a hit. */
const SHORT_PASSAGE = 200;
/** What lies between passages shows nothing. A long list of link definitions is not worth crossing. */
const WIDEST_GAP = 500;

/** Reads the pages around some passages, as far as a result of that many characters could reach. */
export async function readAround(
  scope: Scope,
  hits: StoredPassage[],
  characters: number,
): Promise<Pieces> {
  const [documents, passages] = await Promise.all([
    scope.documents([...new Set(hits.map(({ passage }) => passage.document))]),
    scope.passagesAround(hits, Math.ceil(characters / SHORT_PASSAGE)),
  ]);
  const parts = documents.flatMap(({ document, markdown }) => {
    const own = passages.filter(({ passage }) => passage.document === document);
    return partsOf(new Lines(markdown), own);
  });
  const byId = new Map(parts.flatMap(({ pieces }) => pieces.map((one) => [one.source.id, one])));
  const of = ({ id }: StoredPassage): Piece => byId.get(id) as Piece;
  const startOf = (document: string): Piece | undefined =>
    [...byId.values()].find(
      ({ part, source }) => part.document === document && !source.isFrontMatter,
    );
  return { of, forText: (one) => (one.isFrontMatter && startOf(one.passage.document)) || of(one) };
}

function partsOf(page: Lines, passages: StoredPassage[]): Part[] {
  const parts: Part[] = [];
  let last: Piece | undefined;
  for (const source of passages) {
    const { document, text, lines, context } = source.passage;
    const within = page.span(lines[0] - 1, lines[1]);
    const from = Math.max(within.start, last?.end ?? 0);
    const offset = page.text.slice(from, within.end).indexOf(text);
    // The passages of an index of an earlier format may hold what their page no longer shows.
    const isApart = source.isFrontMatter || offset < 0;
    const start = isApart ? 0 : from + offset;
    const follows = last?.source.position === source.position - 1 && start - last.end <= WIDEST_GAP;
    if (isApart) parts.push({ document, lines: new Lines(text), firstLine: lines[0], pieces: [] });
    else if (!follows) parts.push({ document, lines: page, firstLine: 1, pieces: [] });

    const part = parts.at(-1) as Part;
    part.pieces.push({ part, start, end: start + text.length, context, source });
    last = isApart ? undefined : part.pieces.at(-1);
  }
  return parts;
}

export function textOf(place: Place): string {
  return place.part.lines.slice(place);
}

/** Its first and last line in the page. */
export function linesOf(place: Place): [number, number] {
  const { lines, firstLine } = place.part;
  const [first, last] = lines.numbers(place);
  return [firstLine + first - 1, firstLine + last - 1];
}

/** The passages of which it holds any text. */
export function piecesIn(place: Place): [Piece, ...Piece[]] {
  return place.part.pieces.filter((piece) => overlaps(place, piece)) as [Piece];
}

export function overlaps(a: Place, b: Place): boolean {
  return a.part === b.part && a.start < b.end && b.start < a.end;
}

/** For places of one page. */
export function inPageOrder(a: Place, b: Place): number {
  return piecesIn(a)[0].source.position - piecesIn(b)[0].source.position || a.start - b.start;
}

/** Whether the piece lies in the section with these headings, or in one of its subsections. */
export function isUnder(headings: string[], { source }: Piece): boolean {
  return headings.every((heading, depth) => source.passage.headings[depth] === heading);
}

export function inOneSection(a: Piece, b: Piece): boolean {
  return isUnder(a.source.passage.headings, b) && isUnder(b.source.passage.headings, a);
}
