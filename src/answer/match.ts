import type { Citation, Passage } from "../core/passage.js";
import type { Answer } from "./answer.js";
import { inOneSection, overlaps, type Place, piecesIn } from "./parts.js";
import { runsOf, toPassage } from "./runs.js";

/** A section with quotes in it, as people are shown it. */
export interface Match {
  passage: Passage;
  quotes: Citation[];
}

/** Of a longer section, only this much is shown before a quote and after it. */
const AROUND = 1200;

/** None for a pinned or written answer, which is shown as it is. */
export function matchesOf({ status, origin, quoted, quotes, passages }: Answer): Match[] {
  if (origin) return [];
  const leading = status === "answered" ? quoted : quoted.slice(0, 1);
  const sections = runsOf(leading.flatMap(sectionAround));
  return sections
    .filter((one) => leading.some((place) => overlaps(place, one)))
    .map((section) => ({
      passage: toPassage(section, passages[0]?.score ?? 0),
      quotes: leading.flatMap((place, at) => (overlaps(place, section) ? (quotes[at] ?? []) : [])),
    }));
}

function sectionAround(place: Place): Place[] {
  const held = piecesIn(place);
  const near = place.part.pieces.filter(
    ({ start, end }) => start >= place.start - AROUND && end <= place.end + AROUND,
  );
  return [...held, ...near.filter((piece) => held.some((one) => inOneSection(one, piece)))];
}
