import { queryTerms, termsOf } from "../text/terms.js";
import { holdsQuantity, quantitiesOf, SPELT } from "./quantities.js";

// What can be checked of a sentence without understanding it: its numbers, negations and addresses.

const NEGATION =
  /\b(?:not?(?! (?:later|earlier|more|less|fewer) than)|never|none|nobody|nothing|neither|nor|cannot|without|except|forbidden|prohibited|excluded|nicht|kein\w*|nunca|pas)\b|\w+n['’]t\b|[不没无未勿非]|禁止/i;
const NEGATIVE_PREFIX = /^(?:un|in|non|dis|im|il)/;
const CLAUSE_END =
  /[;；，。\n]|[,.!?]\s| (?:and|but|whereas|while|unless|however|although|if) | (?=without |except )/i;
/** With fewer words it is part of the next clause, as "Interns" is of "Interns and guests are not". */
const SHORTEST_CLAUSE = 3;
const VERDICT = /^\W*(?:yes|no)\b[,.:!]/i;

/** Addresses with a scheme or without, mail addresses, and the targets of links. */
const ADDRESSES = [
  /[a-z][a-z\d+]{0,20}:\/\/[^\s)>]*[\w/]/gi,
  /(?<![\w./@-])[\w.-]{1,100}\.(?:com|org|net|io|dev|app|gov|edu|co|cn|de|uk)\b(?:\/[^\s)>]*\w)?/gi,
  /\bwww\.[^\s)>]*[\w/]|[\w.+-]{1,64}@[\w.-]+\w/gi,
  /(?<=\]\()[^\s)]+|(?<=\]: ?)\S+|(?<=(?:href|src)=["']?)[^\s"'>]+/gi,
];

interface Clause {
  text: string;
  terms: string[];
  isNegated: boolean;
}

export function inlineCodeOf(markdown: string): string[] {
  return [...markdown.matchAll(/`+([^`\n]+)`+/g)].map((one) => one[1] ?? "");
}

/** What must stand in the source to the letter. */
export function verbatimParts(claim: string): string[] {
  return [...ADDRESSES.flatMap((pattern) => claim.match(pattern) ?? []), ...inlineCodeOf(claim)];
}

/**
 * Whether each clause of the claim affirms or denies as its counterpart in the source does, and has
 * its numbers. A number that the counterpart does not contradict may come from anywhere in `known`.
 */
export function agreesWith(claim: string, source: string, known: string): boolean {
  const theirs = clausesOf(source);
  return clausesOf(claim.replace(VERDICT, "")).every((own) =>
    counterpartsOf(own, theirs).some((other) => {
      const hasOpposite = own.terms.some(
        (term) => !other.terms.includes(term) && speaksOf(other.terms, term),
      );
      const units = quantitiesOf(other.text).flatMap(({ unit }) => unit ?? []);
      const hasNumbers = quantitiesOf(own.text).every((one) =>
        holdsQuantity(one.unit && units.includes(one.unit) ? other.text : known, one),
      );
      return hasNumbers && (own.isNegated !== other.isNegated) === hasOpposite;
    }),
  );
}

/** The likest of the clauses with its first word, if any has it: each party has its own rules. */
function counterpartsOf(own: Clause, clauses: Clause[]): Clause[] {
  const [first = ""] = subjectOf(own.text);
  const ofSubject = clauses.filter(({ terms }) => terms.includes(first));
  const some = ofSubject.length > 0 ? ofSubject : clauses;
  const words = own.terms.filter((term) => !/^\d/.test(term));
  const likeness = some.map(({ terms }) => words.filter((term) => speaksOf(terms, term)).length);
  return some.filter((_, at) => likeness[at] === Math.max(...likeness));
}

/** Whether the terms have this one or its opposite, as "ineligible" is of "eligible". */
export function speaksOf(terms: string[], term: string): boolean {
  const negates = (long: string, short: string): boolean =>
    short.length > 3 && long.replace(NEGATIVE_PREFIX, "") === short;
  return terms.some((one) => one === term || negates(one, term) || negates(term, one));
}

/** The words of a claim that say what it is about. Its numbers and negations are checked apart. */
export function subjectOf(claim: string): string[] {
  const words = claim.replace(VERDICT, "").replace(NEGATION, " ").replace(SPELT, " ");
  return queryTerms(words).filter((term) => !/^\d/.test(term));
}

function clausesOf(written: string): Clause[] {
  const clauses: Clause[] = [];
  const pieces = written.split(CLAUSE_END);
  let text = "";
  for (const [at, piece] of pieces.entries()) {
    text += ` ${piece}`;
    const [terms, isNegated] = [termsOf(text.replace(NEGATION, " ")), NEGATION.test(text)];
    if (terms.length < SHORTEST_CLAUSE && !isNegated && at < pieces.length - 1) continue;
    if (terms.length > 0) clauses.push({ text, terms: [...new Set(terms)], isNegated });
    text = "";
  }
  return clauses;
}
