/** A number as it is meant, however it is written, with its unit if that is a known one. */
export interface Quantity {
  value: string;
  unit?: string;
}

const ONES = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
  fifteen sixteen seventeen eighteen nineteen`.split(/\s+/);
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
export const SPELT = new RegExp(
  `\\b(?:(${TENS.join("|")})(?:[- ](${ONES.slice(1, 10).join("|")}))?|(${ONES.slice(2).join("|")}))\\b`,
  "gi",
);
const SCALES: Record<string, number> = {
  hundred: 100,
  thousand: 1e3,
  k: 1e3,
  million: 1e6,
  万: 1e4,
};
const HAN_DIGITS = "零一二三四五六七八九";
const HAN_SCALES: Record<string, number> = { 十: 10, 百: 100, 千: 1000 };
const HAN_NUMBER =
  /[零一二两三四五六七八九十百千]+(?=万|个?(?:月|小时|星期|工作日)|分钟|[秒天周年元])/g;

/** "A year", "per year" and "annual" all say one year. */
const ONE_PERIOD =
  /\b(?:one|an?|per|each|every)\s(?=(?:second|minute|hour|day|week|month|year)\b)/gi;
const PERIODIC = /\b(?:(hour|week|month|year)ly|(daily)|annual(?:ly)?)\b/gi;

/** Each unit's spellings. The first is its name. */
const UNITS = [
  "second|seconds|secs?|s|秒",
  "millisecond|milliseconds|ms",
  "minute|minutes|mins?|minuten|minutos|分钟",
  "hour|hours|hrs?|h|stunden?|horas?|heures?|个?小时",
  "working day|(?:working|business|work)[- ]?days?|个?工作日",
  "day|days|tagen?|días?|jours?|天",
  "week|weeks|wks?|wochen?|semanas?|semaines?|周|个?星期",
  "month|months|monat(?:en?)?|mes(?:es)?|mois|个月",
  "year|years|yrs?|jahr(?:en?)?|años?|ans|年",
  "%|percent|per cent",
  "dollar|dollars|usd|\\$",
  "euro|euros|eur|€",
  "pound|pounds|gbp|£",
  "yuan|rmb|cny|元|¥",
  "km|kilomet(?:er|re)s?",
  "mile|miles",
  ...["kilo", "mega", "giga", "tera"].map((name) => `${name}bytes?|${name[0]}i?b`),
].map((spellings) => ({
  name: spellings.split("|")[0] as string,
  // One word may stand between, as in "27 paid days".
  after: new RegExp(`^[ )-]{0,2}(?:[a-z]{3,} )??(?:${spellings})(?![a-z])`, "i"),
  before: new RegExp(`(?<![a-z])(?=[$€£¥]|usd|eur|gbp)(?:${spellings}) ?$`, "i"),
}));
const NUMBER =
  /(\d{1,3}(?:,\d{3})+(?!\d)|\d+)((?:\.\d+)*)(?: ?(hundred|thousand|million|万)|(k)\b)?/gi;

export function quantitiesOf(written: string): Quantity[] {
  const text = inDigits(written.normalize("NFKC"));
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

/** Whether the text has the quantity. A table's cell has its unit in the header. */
export function holdsQuantity(text: string, { value, unit }: Quantity): boolean {
  const units = quantitiesOf(text).flatMap((one) => (one.value === value ? [one.unit] : []));
  if (!unit || units.includes(unit)) return units.length > 0;
  const namesUnit = quantitiesOf(text.replace(/\W+/g, " 0 ")).some((one) => one.unit === unit);
  return units.includes(undefined) && namesUnit;
}

/** "One" by itself is left, since it is often no number, as in "one of them". */
function inDigits(text: string): string {
  const small = (word: string): number => Math.max(0, ONES.indexOf(word.toLowerCase()));
  return text
    .replace(SPELT, (_, tens = "", ones = "", other = "") =>
      String(tens ? 20 + 10 * TENS.indexOf(tens.toLowerCase()) + small(ones) : small(other)),
    )
    .replace(ONE_PERIOD, "1 ")
    .replace(PERIODIC, (_, period, daily) => `1 ${period ?? (daily ? "day" : "year")}`)
    .replace(HAN_NUMBER, (number) => String(fromHan(number)));
}

function fromHan(number: string): number {
  let [total, digit] = [0, 0];
  for (const character of number.replaceAll("两", "二")) {
    const scale = HAN_SCALES[character];
    if (scale) [total, digit] = [total + (digit || 1) * scale, 0];
    else digit = digit * 10 + HAN_DIGITS.indexOf(character);
  }
  return total + digit;
}
