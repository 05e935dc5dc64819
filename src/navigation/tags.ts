import type { Note } from "../core/results.js";
import { foldTag } from "../store/predicate.js";
import { type Catalogue, indexBy, perCatalogue } from "./catalogue.js";
import { nearest } from "./nearest.js";

export interface TagCount {
  tag: string;
  documents: number;
}

const MOST_NAMED = 8;

/** The commonest first. */
export const tagsOf = perCatalogue((pages): TagCount[] =>
  [...indexBy(pages, ({ tags }) => tags.map(foldTag))]
    .map(([tag, tagged]) => ({ tag, documents: tagged.length }))
    .sort((a, b) => b.documents - a.documents || (a.tag < b.tag ? -1 : 1)),
);

/** Says which of the wanted tags no page has, and what may have been meant. */
export function unknownTagNotes(catalogue: Catalogue, wanted: string[] = []): Note[] {
  if (wanted.length === 0) return [];
  const known = tagsOf(catalogue).map(({ tag }) => tag);
  const unknown = wanted.filter((tag) => !known.includes(foldTag(tag)));
  return unknown.slice(0, MOST_NAMED).map((tag) => ({
    kind: "reader",
    text: `No document has the tag ${JSON.stringify(tag)}.${suggestion(tag, known)}`,
  }));
}

function suggestion(tag: string, known: string[]): string {
  const similar = nearest(tag, known, (one) => [one]);
  if (similar.length > 0) return ` The nearest: ${similar.join(", ")}.`;
  return known.length > 0 ? ` The commonest: ${known.slice(0, MOST_NAMED).join(", ")}.` : "";
}
