import { termsOf } from "../text/terms.js";
import { byScore, type Candidate, lifted } from "./candidates.js";
import type { Query } from "./query.js";

/** Fields that name or announce a page. They help to find it, and answer nothing. */
const LABEL = /^\W*(title|description|summary|excerpt|keywords?|tags?|alias(es)?|slug)\b/i;
const OF_A_PERSON = /^\W*\w*(owner|author|maintainer|contact|team|lead|responsible|steward)/i;
const ASKS_WHO = /\b(who|whose|whos|contact|responsible|which team)\b|谁/i;

/** Whether the question is about this field of a page's front matter, or about its value. */
export function asksForField(query: Query, field: string, title: string): boolean {
  const [key = "", ...value] = field.split(":");
  const named = termsOf(title);
  const asked = query.terms.filter((term) => !named.includes(term));
  // "Who owns it?" asks for `owner`.
  const isKey = (term: string): boolean =>
    asked.some((one) => one === term || (one.length > 2 && term.startsWith(one)));
  if (termsOf(key).some(isKey)) return true;
  if (LABEL.test(key)) return false;
  if (OF_A_PERSON.test(key) && ASKS_WHO.test(query.typed)) return true;
  return termsOf(value.join(":")).some((term) => asked.includes(term));
}

/** Front matter that was not asked for gives its place to the best passage of its page's text. */
export function textFirst(query: Query, candidates: Candidate[]): Candidate[] {
  const isSpare = ({ isFrontMatter, passage: { text, title } }: Candidate): boolean =>
    isFrontMatter && !text.split(/\n(?=[^\s\]-])/).some((one) => asksForField(query, one, title));
  let kept = candidates;
  for (const spare of candidates.filter(isSpare)) {
    const { document } = spare.passage;
    const best = kept.find((one) => one.passage.document === document && !one.isFrontMatter);
    if (!best) continue;
    kept = kept.flatMap((one) =>
      one === spare ? [] : one === best ? lifted(one, spare.score) : one,
    );
  }
  return kept.toSorted(byScore);
}
