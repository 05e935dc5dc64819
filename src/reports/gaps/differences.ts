import { sentencesOf } from "../../text/sentences.js";
import { overlap } from "./unanswered.js";

interface Claim {
  sentence: string;
  numbers: string;
  /** The sentence without its numbers. */
  words: Set<string>;
}

const NUMBER_WORDS = new Map<string, number>([
  ..."zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
    .split(" ")
    .map((word, value): [string, number] => [word, value]),
  ..."twenty thirty forty fifty sixty seventy eighty ninety hundred"
    .split(" ")
    .map((word, index): [string, number] => [word, 20 + 10 * index]),
]);
const TOKEN = /\d+(?:[.,:]\d+)*|\p{Script=Han}|[^\P{L}\p{Script=Han}]+/gu;
const LIST_NUMBER = /^\d{1,3}[.)] /;
const SAME_WORDS = 0.75;
const LONGEST_SENTENCE = 600;
/** Each of one page's own sentences is compared with each of the other's. */
const MOST_CLAIMS = 200;

/** Pairs of sentences, one of each text, that have nearly the same words and other numbers. */
export function differingNumbers(one: string, other: string): [string, string][] {
  const [first, second] = [claimsIn(one), claimsIn(other)];
  const unmatched = ownClaims(second, first);
  return ownClaims(first, second).flatMap((claim): [string, string][] => {
    const scores = unmatched.map(({ words }) => overlap(claim.words, words));
    const best = Math.max(...scores);
    if (best < SAME_WORDS) return [];
    const [match] = unmatched.splice(scores.indexOf(best), 1) as [Claim];
    return match.numbers === claim.numbers ? [] : [[claim.sentence, match.sentence]];
  });
}

function ownClaims(claims: Map<string, Claim>, others: Map<string, Claim>): Claim[] {
  return [...claims]
    .flatMap(([key, claim]) => (others.has(key) ? [] : claim))
    .slice(0, MOST_CLAIMS);
}

/** The sentences that have a number, by their words and numbers. */
function claimsIn(text: string): Map<string, Claim> {
  const claims = new Map<string, Claim>();
  for (const line of text.split("\n").map((one) => one.replace(LIST_NUMBER, ""))) {
    for (const { start, end } of sentencesOf(line, { start: 0, end: line.length })) {
      const sentence = line.slice(start, end).trim();
      const tokens = (sentence.toLowerCase().match(TOKEN) ?? []).map(inDigits);
      const numbers = tokens.filter(isNumber).join(" ");
      if (!numbers || sentence.length > LONGEST_SENTENCE) continue;
      const words = new Set(tokens.filter((token) => !isNumber(token)));
      claims.set(tokens.join(" "), { sentence, numbers, words });
    }
  }
  return claims;
}

/** One spelling for "ten" and "10", and for "1,000" and "1000". */
function inDigits(token: string): string {
  return String(NUMBER_WORDS.get(token) ?? token.replace(/,(?=\d{3}\b)/g, ""));
}

function isNumber(token: string): boolean {
  return /^\d/.test(token);
}
