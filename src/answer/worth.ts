import { sizeOf } from "../core/results.js";
import { coverage, type Query } from "../retrieval/query.js";
import { inOneSection, isUnder, type Piece } from "./parts.js";
import { breadthOf, isHowTo } from "./question.js";

// A hit shows where the answer is, and the rest of that answer lies around it. So each hit lends its
// worth to its neighbours. docs/benchmarks.md tells how the numbers were chosen.

/** A hit is worth e times less for each such step below the best score. */
const SCORE_STEP = 0.25;
/** A single fact is often in a lesser hit, so each has a worth of its own that falls only by this. */
const NEXT_RANK = 0.8;
const OWN_IN_A_PROCEDURE = 0.3;
/** What is left of a loan after `STRIDE` characters of text. */
const LEFT = { forwards: 0.85, backwards: 0.65 };
const STRIDE = 450;
/** What is left after a heading, and after one outside the section above the hit's own. */
const PAST_HEADING = { inner: 0.8, outer: 0.45 };
/** How much it counts that a passage's size goes into words, and not into addresses or markup. */
const DENSITY = 0.7;

/** What each passage of the hits' pages is worth to the answer. `hits` are best first. */
export function worthOf(query: Query, hits: { piece: Piece; score: number }[]): Map<Piece, number> {
  const odds = hits.map(({ score }) => Math.exp((score - (hits[0]?.score ?? 0)) / SCORE_STEP));
  const total = odds.reduce((sum, one) => sum + one, 0);
  // A task or a procedure needs depth, where a single fact needs breadth.
  const own = (1 - breadthOf(query)) * (isHowTo(query) ? OWN_IN_A_PROCEDURE : 1);
  const worth = new Map<Piece, number>();
  const add = (piece: Piece, more: number): void => {
    worth.set(piece, (worth.get(piece) ?? 0) + more);
  };
  for (const [rank, { piece }] of hits.entries()) {
    const share = (odds[rank] as number) / total;
    add(piece, share + own * NEXT_RANK ** rank);
    for (const [neighbour, left] of loansOf(piece)) add(neighbour, share * left);
  }
  for (const [piece, sum] of worth) {
    const { terms, passage } = piece.source;
    const words = Math.exp(coverage(query, terms.split(" ")));
    const density = Math.min(1, shownLength(piece) / sizeOf(passage.text));
    worth.set(piece, sum * words * density ** DENSITY);
  }
  return worth;
}

/** The share of a hit's worth that reaches each other passage of its page. */
function* loansOf(hit: Piece): Iterable<[Piece, number]> {
  const { pieces } = hit.part;
  const at = pieces.indexOf(hit);
  const parent = hit.source.passage.headings.slice(0, -1);
  const ways = [
    { onward: pieces.slice(at + 1), decay: LEFT.forwards },
    { onward: pieces.slice(0, at).reverse(), decay: LEFT.backwards },
  ];
  for (const { onward, decay } of ways) {
    let [left, previous] = [1, hit];
    for (const piece of onward) {
      left *= decay ** ((shownLength(previous) + shownLength(piece)) / 2 / STRIDE);
      if (!inOneSection(previous, piece)) {
        left *= isUnder(parent, piece) ? PAST_HEADING.inner : PAST_HEADING.outer;
      }
      yield [piece, left];
      previous = piece;
    }
  }
}

/** Of its text as a reader sees it, without the line of its headings. */
function shownLength({ source: { indexed } }: Piece): number {
  return indexed.length - indexed.indexOf("\n");
}
