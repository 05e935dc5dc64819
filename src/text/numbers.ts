// The ways of writing one quantity: 25,000 is 25000, and 64GB is 64 GB.

/** Groups of three digits with one separator throughout, which are no part of a longer name or number. */
const GROUPED = /(?<![\w.]|\d[,'’])[1-9]\d{0,2}([,.'’ ])\d{3}(?:\1\d{3}){0,4}(?!\d|(?! )\1\d)/g;
const WITH_UNIT = /^(\d+(?:\.\d+)?)(\p{L}{1,12})$/u;
const QUANTITY = /^(\d{1,18})(\.\d{1,9})? ?(\p{L}{1,12})?$/u;
const VERSION_BEFORE = /\b(?:version|release|build|v)\W{1,2}$/i;
const MONEY_BEFORE = /(?:\p{Sc}|\b(?:EUR|USD|CHF)) ?$/u;
const MONEY_AFTER = /^(?:,\d\d?(?!\d)| ?(?:\p{Sc}|(?:euros?|eur|usd|chf|kr)\b))/iu;
const OCTET = /^(?:[1-9]?\d|1\d\d|2[0-4]\d|25[0-5])$/;
const CONTEXT = 12;

export interface GroupedNumber {
  written: string;
  digits: string;
}

/** The numbers of a text that are written with their thousands set apart. */
export function groupedNumbersIn(text: string): GroupedNumber[] {
  const numbers: GroupedNumber[] = [];
  for (const { 0: written, 1: separator, index } of text.matchAll(GROUPED)) {
    const end = index + written.length;
    const before = text.slice(Math.max(0, index - CONTEXT), index);
    if (separator !== "." || dotsPartThousands(written, before, text.slice(end, end + CONTEXT))) {
      numbers.push({ written, digits: written.replace(/\D/g, "") });
    }
  }
  return numbers;
}

/** With plain digits for each grouped number that cannot be a list, since a group starts with 0. */
export function withPlainNumbers(text: string): string {
  let plain = text;
  for (const { written, digits } of groupedNumbersIn(text)) {
    if (/\D0/.test(written)) plain = plain.replace(written, digits);
  }
  return plain;
}

/** Dots are also those of decimals, versions and IP addresses, so something must speak for thousands. */
function dotsPartThousands(written: string, before: string, after: string): boolean {
  if (MONEY_BEFORE.test(before) || MONEY_AFTER.test(after)) return true;
  if (VERSION_BEFORE.test(before)) return false;
  const groups = written.split(".");
  // A decimal seldom ends in a zero.
  return groups.length === 2 ? written.endsWith("0") : !groups.every((group) => OCTET.test(group));
}

/** The number and the unit of a word such as 64GB. Empty for any other word. */
export function numberAndUnit(word: string): string[] {
  return WITH_UNIT.exec(word)?.slice(1) ?? [];
}

/** If the text is just a number, with or without a unit: a pattern for all the ways to write it. */
export function quantityPattern(text: string): RegExp | undefined {
  const [grouped] = groupedNumbersIn(text);
  const plain = grouped ? text.replace(grouped.written, grouped.digits) : text;
  const [, whole, fraction = "", unit] = QUANTITY.exec(plain) ?? [];
  if (!whole) return undefined;
  const number = whole.replace(/\B(?=(?:\d{3})+$)/g, "[,.'’ ]?") + fraction.replace(".", "\\.");
  const end = unit ? `[ -]?${unit}(?!\\p{L})` : "(?![,.'’]?\\d)";
  return new RegExp(`(?<!\\w|\\d[,.'’])${number}${end}`, "u");
}
