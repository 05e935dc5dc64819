import { addressesIn } from "../text/addresses.js";
import { quantityPattern } from "../text/numbers.js";

/** Something that a query means to the letter. `strength` is how sure that is, up to 1. */
export interface Literal {
  pattern: RegExp;
  strength: number;
}

export const QUOTED = /"([^"]{3,})"|“([^”]{3,})”|`([^`]{2,})`/g;
const TOKEN = /[A-Za-z0-9]+(?:(?:_+|[-./@]|::)[A-Za-z0-9]+)*/g;
/** snake_case, camelCase, a.dotted.name, or letters with at least three digits, as in DEC-0054. */
const IDENTIFIER =
  /_|::|^[a-z]{2,}[A-Z]|[a-z][A-Z][a-z]+[A-Z]|[A-Za-z]{2}\.[A-Za-z]{2}|[A-Za-z]-?\d{3}/;
/** The identifiers that people copy and do not vary: ERR_CONN_42, DEC-0054. */
const CODE = /^[A-Z0-9]+(?:_[A-Z0-9]+)+$|^[A-Z]{2,}-\d{3,}$/;
const LETTER = "[a-z0-9_]";
/** A number that is asked for alone is meant. It stays below 1, since it identifies nothing. */
const QUANTITY_STRENGTH = 0.9;
/** Turkish has an i with a dot and one without, and its capitals do not lower as others do. */
const TURKISH_I = /ı|i\u0307/g;

function folded(text: string): string {
  // Single spaces are passed over, which is several times quicker than replacing each.
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(TURKISH_I, "i")
    .replace(/\s{2,}|[^\S ]/g, " ")
    .trim();
}

/** A query's quoted strings, identifiers and addresses, and the whole of it, which may be a pasted error. */
export function literalsOf(query: string): Literal[] {
  const tokens = query.match(TOKEN) ?? [];
  const words = tokens.length + (query.match(/\p{Script=Han}{2}/gu)?.length ?? 0);
  const whole = query.replace(/^["“`]|["”`.?!。？]$/g, "");
  const isCompound = words === 1 && /\w[-./]\w/.test(whole);
  // Three words may meet by chance, and five hardly do.
  const strengths = new Map([[whole, isCompound ? 1 : Math.min(1, (words - 2) / 3)]]);
  for (const token of tokens.filter((one) => IDENTIFIER.test(one))) {
    // In a long question a name is one clue of many, and is often written from memory.
    strengths.set(token, CODE.test(token) || words <= 6 ? 1 : 0.4);
  }
  for (const match of query.matchAll(QUOTED)) strengths.set(match[0].slice(1, -1), 1);
  const literals = [...strengths]
    .filter(([text, strength]) => strength > 0 && text.trim())
    .map(([text, strength]) => ({ pattern: patternOf(folded(text)), strength }));
  for (const { start, isSure } of addressesIn(query)) {
    if (isSure) literals.push({ pattern: new RegExp(startOf(start)), strength: 1 });
  }
  const quantity = quantityPattern(folded(query));
  if (quantity) literals.push({ pattern: quantity, strength: QUANTITY_STRENGTH });
  return literals;
}

/** Whether the query names a code, and the texts hold none that it names. */
export function lacksCodes(query: string, texts: string[]): boolean {
  const codes = query.match(TOKEN)?.filter((token) => CODE.test(token)) ?? [];
  if (codes.length === 0) return false;
  // ISO-27001 is also written ISO 27001 and ISO27001.
  const spellings = codes.flatMap((code) => ["-", " ", ""].map((gap) => code.replace("-", gap)));
  const patterns = spellings.map((spelling) => patternOf(folded(spelling)));
  return !texts.map(folded).some((text) => patterns.some((one) => one.test(text)));
}

function patternOf(literal: string): RegExp {
  const after = /\w$/.test(literal) ? `(?!${LETTER})` : "";
  return new RegExp(startOf(literal) + after);
}

/** The source of a pattern for anything that starts with the literal. */
function startOf(literal: string): string {
  const before = /^\w/.test(literal) ? `(?<!${LETTER})` : "";
  return before + literal.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** For each text, 0 to 1: how much it holds of the literals that any of the texts holds. */
export function exactness(literals: Literal[], texts: string[]): number[] {
  const searched = texts.map(folded);
  const found = literals.filter(({ pattern }) => searched.some((text) => pattern.test(text)));
  const strengthOf = (some: Literal[]): number => some.reduce((sum, one) => sum + one.strength, 0);
  const total = Math.max(1, strengthOf(found));
  return searched.map(
    (text) => strengthOf(found.filter(({ pattern }) => pattern.test(text))) / total,
  );
}
