import { queryTerms, termsOf } from "../text/terms.js";

// What can be checked of a sentence without understanding it: its numbers, negations and addresses.

const ONES =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const SPELT = new RegExp(
  `\\b(?:(${TENS.join("|")})(?:[- ](${ONES.slice(1, 10).join("|")}))?|(${ONES.join("|")}))\\b`,
  "gi",
);
const SCALES: Record<string, number> = {
  hundred: 100,
  thousand: 1e3,
  k: 1e3,
  million: 1e6,
  万: 1e4,
};

/** Each unit's spellings. The first is its name. */
const UNITS = [
  "second|seconds|secs?|s|秒",
  "millisecond|milliseconds|ms",
  "minute|minutes|mins?|分钟",
  "hour|hours|hrs?|h|个?小时",
  "working day|(?:working|business|work)[- ]?days?|个?工作日",
  "day|days|天",
  "week|weeks|wks?|周|个?星期",
  "month|months|个月",
  "year|years|yrs?|年",
  "%|percent|per cent",
  "dollar|dollars|usd|\\$",
  "euro|euros|eur|€",
  "pound|pounds|gbp|£",
  "yuan|rmb|cny|元|¥",
  "km|kilomet(?:er|re)s?",
  "mile|miles",
  ...["k", "m", "g", "t"].map((prefix) => `${prefix}b|${prefix}ib`),
].map((spellings) => ({
  name: spellings.split("|")[0] as string,
  // One word may stand between, as in "27 paid days".
  after: new RegExp(`^[ )-]{0,2}(?:(?!per |an? )[a-z]{3,} )??(?:${spellings})(?![a-z])`, "i"),
  before: new RegExp(`(?<![a-z])(?=[$€£¥]|usd|eur|gbp)(?:${spellings}) ?$`, "i"),
}));
const NUMBER =
  /(\d{1,3}(?:,\d{3})+(?!\d)|\d+)((?:\.\d+)*)(?: ?(hundred|thousand|million|万)|(k)\b)?/gi;

const NEGATION =
  /\b(?:not|no|never|none|nobody|nothing|neither|nor|cannot|without|except|forbidden|prohibited|excluded|nicht|kein\w*|nunca|pas)\b|\w+n['’]t\b|[不没无未勿非]|禁止/i;
const NEGATIVE_PREFIX = /^(?:un|in|non|dis|im|il)/;
const CLAUSE_END =
  /[;；，]|[.!?。]\s|\n|,? \b(?:but|whereas|while|unless|however|although|if)\b|, (?:and|so|which)\b/i;
const VERDICT = /^\W*(?:yes|no)\b[,.:!]/i;

/** Addresses of any kind, the targets of links, and code. */
const VERBATIM =
  /[a-z][a-z\d+]{0,20}:\/\/[^\s)>]*[\w/]|\bwww\.[^\s)>]*[\w/]|[\w.+-]{1,64}@[\w.-]+\w|(?<=\]\()[^\s)]+|(?<=\]: ?)\S+|(?<=(?:href|src)=["']?)[^\s"'>]+/gi;
const CODE = /`+([^`]+)`+/g;

interface Quantity {
  value: string;
  unit?: string;
}

/** What must stand in the source to the letter. */
export function verbatimParts(claim: string): string[] {
  return [
    ...(claim.match(VERBATIM) ?? []),
    ...[...claim.matchAll(CODE)].map((one) => one[1] ?? ""),
  ];
}

/** Whether the source has each number of the claim, and with no other unit. */
export function hasQuantities(claim: string, source: string): boolean {
  const known = quantitiesOf(source);
  return quantitiesOf(claim).every(({ value, unit }) => {
    const units = known.filter((one) => one.value === value).map((one) => one.unit);
    // "One" is often no number, as in "one of them", and "a week" is one week.
    if (value === "1" && !/\b1\b/.test(claim)) {
      return !unit || units.includes(unit) || source.includes(`a ${unit}`);
    }
    if (!unit || units.includes(unit)) return units.length > 0;
    // A table's cell has its unit in the header.
    const namesUnit = quantitiesOf(source.replace(/\W+/g, " 0 ")).some((one) => one.unit === unit);
    return units.includes(undefined) && namesUnit;
  });
}

function quantitiesOf(written: string): Quantity[] {
  const text = written.normalize("NFKC").replace(SPELT, (_, tens = "", ones = "", small = "") => {
    const value = (word: string): number => Math.max(0, ONES.indexOf(word.toLowerCase()));
    return String(tens ? 20 + 10 * TENS.indexOf(tens.toLowerCase()) + value(ones) : value(small));
  });
  return [...text.matchAll(NUMBER)].map((match) => {
    const [all, whole = "", fraction = "", word, letter] = match;
    const digits = whole.replaceAll(",", "") + fraction;
    const scale = SCALES[(word ?? letter ?? "").toLowerCase()] ?? 1;
    const before = text.slice(Math.max(0, match.index - 5), match.index);
    const after = text.slice(match.index + all.length).slice(0, 40);
    const unit =
      UNITS.find((one) => one.before.test(before)) ?? UNITS.find((one) => one.after.test(after));
    return { value: String(Number(digits) * scale || digits), unit: unit?.name };
  });
}

/** Whether each clause of the claim, and each source, affirms or denies as its likest clause does. */
export function agreesInNegation(claim: string, sources: string[]): boolean {
  const [ours, theirs] = [clausesOf(claim.replace(VERDICT, "")), sources.map(clausesOf)];
  return (
    ours.every((own) => likestAgree([own], theirs.flat())) &&
    theirs.every((clauses) => likestAgree(ours, clauses))
  );
}

function likestAgree(ours: Clause[], theirs: Clause[]): boolean {
  const pairs = ours.flatMap((own) =>
    theirs.map(({ terms, isNegated }) => {
      const shared = own.terms.filter((term) => speaksOf(terms, term));
      const hasOpposite = shared.some((term) => !terms.includes(term));
      return { likeness: shared.length, agrees: (own.isNegated !== isNegated) === hasOpposite };
    }),
  );
  const best = Math.max(...pairs.map(({ likeness }) => likeness));
  return pairs.some(({ likeness, agrees }) => likeness === best && agrees);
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

interface Clause {
  terms: string[];
  isNegated: boolean;
}

function clausesOf(text: string): Clause[] {
  return text
    .split(CLAUSE_END)
    .map((clause) => ({
      terms: [...new Set(termsOf(clause.replace(NEGATION, " ")))],
      isNegated: NEGATION.test(clause),
    }))
    .filter(({ terms }) => terms.length > 0);
}
