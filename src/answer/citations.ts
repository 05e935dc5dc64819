import type { Citation } from "../core/passage.js";
import { linesOf, type Place, piecesIn, textOf } from "./parts.js";

/** Numbered from 1. Each links to the section in which it starts. */
export function citationsOf(places: Place[]): Citation[] {
  return places.map((place, index) => {
    const { document, title, url } = piecesIn(place)[0].source.passage;
    return { n: index + 1, document, title, url, lines: linesOf(place), quote: textOf(place) };
  });
}
