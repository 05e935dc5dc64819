import { plainText } from "../text/markdown/plain-text.js";
import { termsOf } from "../text/terms.js";
import { agreesWith, inlineCodeOf, speaksOf, subjectOf, verbatimParts } from "./claims.js";
import { overlaps, type Place, piecesIn, textOf } from "./parts.js";
import { runsOf } from "./runs.js";
import { type Unit, unitsOf } from "./units.js";

/** The share of a sentence's words that its supporting words, with their headings, must hold. */
const SHARED_WORDS = 0.5;
/** A sentence may sum up this many of a page's. */
const MOST_UNITS = 3;

interface Source {
  unit: Unit;
  /** The title and headings above it. */
  place: string;
  terms: string[];
}

/**
 * The words of the runs that support a written sentence. None if it says what they do not: other
 * numbers or units, the opposite, or an address or code of its own.
 */
export function supportFor(sentence: string, runs: Place[]): Place[] {
  const claim = plainText(sentence);
  const terms = subjectOf(claim);
  const chosen = likest(claim, runs.flatMap(sourcesIn));
  const words = chosen.map(({ unit }) => unit.plain);
  const known = [...words, ...chosen.map(({ place }) => place)].join("\n");
  const held = termsOf(known);
  const isSupported =
    terms.filter((term) => speaksOf(held, term)).length >= terms.length * SHARED_WORDS &&
    verbatimParts(sentence).every((part) => runs.some((run) => hasVerbatim(textOf(run), part))) &&
    agreesWith(claim, words.join("\n"), known);
  return isSupported ? runsOf(chosen.map(({ unit }) => unit)) : [];
}

/** The code in the runs that has every one of these lines. */
export function supportForCode(lines: string[], runs: Place[]): Place[] {
  const units = runs.flatMap(sourcesIn).map(({ unit }) => unit);
  // The start of a command is another command.
  const commandsIn = (text: string): string[] => [
    ...text.split("\n").map((line) => line.replace(/^[\s>]*(?:\$ )?/, "").trim()),
    ...inlineCodeOf(text),
  ];
  const found = lines.map((line) =>
    units.find((unit) => commandsIn(textOf(unit)).includes(commandsIn(line)[0] as string)),
  );
  return found.every((unit) => unit !== undefined) ? runsOf(found) : [];
}

/** The start of a longer address or path is another one. */
function hasVerbatim(text: string, part: string): boolean {
  return text
    .split(part)
    .slice(1)
    .some((rest) => !/^[./_-]?[a-z\d]/i.test(rest) || !/\w$/.test(part));
}

function sourcesIn(run: Place): Source[] {
  return piecesIn(run).flatMap((piece) => {
    const { title, headings } = piece.source.passage;
    const place = [title, ...headings].join("\n");
    return unitsOf(piece)
      .filter((unit) => overlaps(unit, run))
      .map((unit) => {
        const [start, end] = [Math.max(unit.start, run.start), Math.min(unit.end, run.end)];
        return { unit: { ...unit, start, end }, place, terms: termsOf(unit.plain) };
      });
  });
}

/**
 * The unit with the most of the words, and others while they add two, or the first: what is said of
 * one party must not be told of another. Numbers only break ties, or a wrong one would be vouched
 * for by whichever sentence has it.
 */
function likest(claim: string, sources: Source[]): Source[] {
  const [terms, all] = [subjectOf(claim), termsOf(claim)];
  const held = (some: string[], among: string[]): string[] =>
    some.filter((term) => speaksOf(among, term));
  const chosen: Source[] = [];
  let missing = terms;
  while (chosen.length < MOST_UNITS) {
    const worthOf = (one: Source): number =>
      held(missing, one.terms).length +
      held(missing, termsOf(one.place)).length / 2 +
      held(all, one.terms).length / 100;
    const adds = (one: Source): boolean => {
      if (chosen.length === 0) return held(all, one.terms).length > 0;
      const added = held(missing, one.terms);
      return added.length > 1 || (added.length === 1 && added[0] === terms[0]);
    };
    const [best] = sources
      .filter(adds)
      .map((one) => ({ one, worth: worthOf(one) }))
      .sort((a, b) => b.worth - a.worth);
    if (!best) break;
    chosen.push(best.one);
    missing = missing.filter(
      (term) => !speaksOf([...best.one.terms, ...termsOf(best.one.place)], term),
    );
  }
  return chosen;
}
