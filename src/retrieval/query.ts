import { addressesIn, addressTerms, wholeAddressTerm } from "../text/addresses.js";
import { otherForms } from "../text/languages.js";
import { groupedNumbersIn, numberAndUnit, withPlainNumbers } from "../text/numbers.js";
import { queryTerms, termsOf, tokensOf } from "../text/terms.js";
import { QUOTED } from "./literals.js";

/** Another way to say some words of a query. It adds evidence, and never replaces them. */
export interface Expansion {
  /** As they stand in the query. */
  words: string;
  meaning: string;
  origin: "synonym" | "abbreviation" | "longer form" | "correction";
  /** The pages use the query's own words, so searching for this too would only blur the search. */
  isRedundant?: boolean;
}

export interface Query {
  asked: string;
  /** As it was typed, less its closing punctuation. */
  typed: string;
  /** What is embedded: each expansion follows its words in brackets. */
  text: string;
  /** What the reranker reads: the text, and beside it the corrected one. The better fit counts. */
  readings: string[];
  /** What the keyword index is asked for. */
  terms: string[];
  /** For each term of its subject, the sets of terms that say the same. */
  concepts: Map<string, string[][]>;
  expansions: Expansion[];
}

const MOST_EXPANSIONS = 6;
/** In a sentence of capitals, "IT" and "WHO" are no names. */
const SHOUTED = /^[A-Z']+(?:,? [A-Z\d']+){3,}$/;

export function toQuery(question: string, all: Expansion[] = []): Query {
  // The models score a question differently with and without its final stop.
  const trimmed = question.replace(/[\s.?!。？！]{1,9}$/u, "") || question;
  const typed = SHOUTED.test(trimmed) ? trimmed.toLowerCase() : trimmed;
  const expansions = distinct(typed, all).slice(0, MOST_EXPANSIONS);
  const keywords = withPlainNumbers(typed.normalize("NFKC"));
  const concepts = new Map(queryTerms(keywords).map((term) => [term, [[term]]]));
  const add = (words: string, terms: string[]): void => {
    for (const term of terms.length > 0 ? termsOf(words) : []) concepts.get(term)?.push(terms);
  };
  const searched = expansions.filter(({ isRedundant }) => !isRedundant);
  for (const { words, meaning } of searched) add(words, queryTerms(meaning));

  for (const word of wordsOf(typed)) {
    for (const form of otherForms(typed, word)) add(word, [form]);
    add(word, termsOf(numberAndUnit(word).join(" ")));
  }
  for (const { written, digits } of groupedNumbersIn(keywords)) {
    add(written, [digits]);
    // "80,443" may be two ports.
    add(digits, written.split(/\D/));
  }
  const addresses = addressesIn(typed);
  for (const { written, start } of addresses) add(written, [wholeAddressTerm(start)]);
  // Other addresses begin alike, so a beginning finds a passage and does not vouch for it.
  const beginnings = addresses.flatMap(({ start }) => addressTerms(start));
  const terms = [...new Set([...[...concepts.values()].flat(2), ...beginnings])];
  for (const { words, meaning, isRedundant } of expansions) {
    if (isRedundant) add(words, queryTerms(meaning));
  }

  const corrections = searched.filter(({ origin }) => origin === "correction");
  const others = searched.filter((one) => !corrections.includes(one));
  const corrected = rewritten(typed, corrections, (_, meanings) => meanings);
  const glossed = (text: string, some: Expansion[]): string =>
    rewritten(text, some, (words, meanings) => `${words} (${meanings})`);
  const readings = [...new Set([typed, corrected])].map((text) => glossed(text, others));
  const text = glossed(typed, searched);
  return { asked: question, typed, text, readings, terms, concepts, expansions };
}

/** The words that may be expanded: all but those in quotes. */
export function wordsOf(query: string): string[] {
  return [...tokensOf(query.replace(QUOTED, " "))].map(([word]) => word);
}

/** The share of the query's subject that some terms hold, in its own words or in others. */
export function coverage(query: Query, terms: Iterable<string>): number {
  const held = new Set(terms);
  const covered = [...query.concepts.values()].filter((ways) =>
    ways.some((way) => way.every((term) => held.has(term))),
  );
  return covered.length / (query.concepts.size || 1);
}

/** Without those that say what the query or an earlier one already does. */
function distinct(typed: string, expansions: Expansion[]): Expansion[] {
  const said = new Set(termsOf(typed));
  return expansions.filter(({ meaning }) => {
    const fresh = queryTerms(meaning).filter((term) => !said.has(term));
    for (const term of fresh) said.add(term);
    return fresh.length > 0;
  });
}

function rewritten(
  typed: string,
  expansions: Expansion[],
  write: (words: string, meanings: string) => string,
): string {
  let text = typed;
  for (const words of new Set(expansions.map((one) => one.words))) {
    const meanings = expansions.filter((one) => one.words === words).map((one) => one.meaning);
    const pattern = words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(" ", "\\W+");
    const place = new RegExp(`(?<![a-z0-9])${pattern}(?![a-z0-9])`, "i");
    text = text.replace(place, (found) => write(found, meanings.join(", ")));
  }
  return text;
}
