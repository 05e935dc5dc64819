import { cutAfter, sentencesOf } from "../text/sentences.js";
import { termsOf } from "../text/terms.js";
import { coverage, type Query } from "./query.js";

/**
 * A passage's line of headings, and about `length` characters of its text: the stretch with the
 * most of the query's words, and of those the first. A reranker's time grows with what it reads.
 */
export function focusOf(query: Query, indexed: string, length: number): string {
  const bodyStart = indexed.indexOf("\n") + 1;
  if (bodyStart === 0 || indexed.length - bodyStart <= length * 1.2) return indexed;
  const head = indexed.slice(0, bodyStart);
  const units = cutAfter(indexed, { start: bodyStart, end: indexed.length }, /\n/g)
    .flatMap((line) => sentencesOf(indexed, line))
    .map((span) => ({ ...span, terms: termsOf(indexed.slice(span.start, span.end)) }));
  const known = termsOf(head);
  let best = { worth: -1, start: bodyStart, end: indexed.length };
  for (const [first, { start }] of units.entries()) {
    const held = units.slice(first).filter((unit) => unit.start < start + length * 0.8);
    const terms = held.flatMap((unit) => unit.terms);
    // Words that the headings lack count most.
    const worth = coverage(query, [...known, ...terms]) + coverage(query, terms) / 2;
    if (worth > best.worth) best = { worth, start, end: held.at(-1)?.end ?? start };
  }
  return head + indexed.slice(best.start, best.end);
}
