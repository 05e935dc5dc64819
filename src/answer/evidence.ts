import type { Passage } from "../core/passage.js";
import { largest } from "../core/results.js";
import { type Candidate, shownScore, withoutPadding } from "../retrieval/candidates.js";
import type { Ranking } from "../retrieval/rank.js";
import { overlaps, type Piece, type Pieces, type Place, piecesIn } from "./parts.js";
import { runsOf, toPassage } from "./runs.js";
import { unitsOf } from "./units.js";
import { worthOf } from "./worth.js";

const MOST_HITS = 16;
const PINNED_HITS = 4;
/** Text that is worth less than this share of the best is padding. */
const LEAST_WORTH = 0.01;
/** Runs that are this near each other are joined. */
const WIDEST_BRIDGE = 800;
/** A page of up to this many characters comes whole. */
const SHORT_PAGE = { leading: 2500, other: 1200 };

/** The hits that evidence is gathered around. */
export function hitsOf({ candidates }: Ranking): Candidate[] {
  const pinned = candidates.filter(({ signals }) => signals.pinned);
  if (pinned.length === 0) return withoutPadding(candidates).slice(0, MOST_HITS);
  // A pinned section is the answer as a whole, so it is given from its top.
  return pinned.toSorted((a, b) => a.position - b.position).slice(0, PINNED_HITS);
}

/** The text of the best pages, for any number of searches that share one result. */
export class Evidence {
  /** What is worth giving, best first. */
  readonly #pieces: Piece[];
  /** The best score of each hit. */
  readonly #scores = new Map<Piece, number>();

  constructor(rankings: Ranking[], pieces: Pieces) {
    const sums = new Map<Piece, number>();
    for (const ranking of rankings) {
      const hits = hitsOf(ranking).map((hit) => ({ piece: pieces.forText(hit), score: hit.score }));
      for (const { piece, score } of hits) {
        this.#scores.set(piece, Math.max(score, this.#scores.get(piece) ?? score));
      }
      for (const [piece, worth] of worthOf(ranking.query, hits)) {
        sums.set(piece, (sums.get(piece) ?? 0) + worth);
      }
    }
    const ranked = [...sums].sort((a, b) => b[1] - a[1]);
    const least = LEAST_WORTH * (ranked[0]?.[1] ?? 0);
    this.#pieces = ranked.filter(([, worth]) => worth >= least).map(([piece]) => piece);
  }

  /** The runs that hold what is quoted, and as much more as fits. Undefined if the quotes do not. */
  gather(quoted: Place[], fits: (runs: Place[]) => boolean): Place[] | undefined {
    if (!fits(runsOf(quoted))) return undefined;
    const taken = new Set(quoted);
    const take = (pieces: Piece[]): boolean => {
      if (pieces.length === 0 || !fits(runsOf([...taken, ...pieces]))) return false;
      for (const piece of pieces) taken.add(piece);
      return true;
    };
    for (const place of quoted) take(piecesIn(place));
    if (quoted[0]) take(wholePage(quoted[0], SHORT_PAGE.leading));

    // Every run grows from a hit, so none is a stray piece of a page.
    const isDue = (piece: Piece): boolean =>
      !taken.has(piece) &&
      ((this.#scores.has(piece) && hasText(piece)) ||
        hasTaken(taken, piece, -1) ||
        hasTaken(taken, piece, 1));
    const open = new Set(this.#pieces);
    for (let piece = [...open].find(isDue); piece; piece = [...open].find(isDue)) {
      open.delete(piece);
      const choices = [wholePage(piece, SHORT_PAGE.other), bridged(piece, taken), [piece]];
      choices.some(take);
    }
    // What room is left goes to the start of the best passage that would carry on a run.
    const next = this.#pieces.find((one) => !taken.has(one) && hasTaken(taken, one, -1));
    const starts = next ? unitsOf(next).map(({ end }): Place => ({ ...next, end })) : [];
    const count = largest(starts.length, (n) =>
      fits(runsOf([...taken, ...starts.slice(n - 1, n)])),
    );
    return runsOf([...taken, ...starts.slice(count - 1, count)]);
  }

  /** A run has the score of its best hit. Front matter has that of its page's. */
  toPassages(runs: Place[]): Passage[] {
    return runs.map((run) => {
      const ofPage = [...this.#scores].filter(([{ part }]) => part.document === run.part.document);
      const own = ofPage.filter(([piece]) => overlaps(piece, run));
      const scores = (own.length > 0 ? own : ofPage).map(([, score]) => score);
      return toPassage(run, shownScore(Math.max(...scores)));
    });
  }
}

/** The piece, with what lies between it and a near run. A run of its own would cost much of that. */
function bridged(piece: Piece, taken: Set<Place>): Piece[] {
  const { pieces } = piece.part;
  const near = pieces.filter(
    (other) =>
      taken.has(other) &&
      Math.max(other.start - piece.end, piece.start - other.end) <= WIDEST_BRIDGE,
  );
  const ends = [piece, ...near].map((one) => pieces.indexOf(one));
  return pieces.slice(Math.min(...ends), Math.max(...ends) + 1);
}

/** Not only headings. */
function hasText({ source }: Piece): boolean {
  return source.indexed.includes("\n");
}

/** Whether the passage before it (-1) or after it (1) is taken. */
function hasTaken(taken: Set<Place>, piece: Piece, side: -1 | 1): boolean {
  const { pieces } = piece.part;
  const neighbour = pieces[pieces.indexOf(piece) + side];
  return neighbour !== undefined && taken.has(neighbour);
}

/** All the passages of its page, or none if they are longer than that. */
function wholePage({ part: { pieces } }: Place, longest: number): Piece[] {
  const length = (pieces.at(-1)?.end ?? 0) - (pieces[0]?.start ?? 0);
  return length <= longest ? pieces : [];
}
