import type { Filters } from "../core/passage.js";

// LanceDB has no bound parameters, and ignores whatever follows a stray bracket. So all filter text
// is built here, from column names in the code and values that go through `literal`.

function literal(value: string): string {
  return `'${value.toWellFormed().replaceAll("'", "''")}'`;
}

export function isIn(column: string, values: Iterable<string>): string {
  const list = [...values].map(literal);
  return list.length > 0 ? `${column} IN (${list.join(", ")})` : "false";
}

/** Also true of rows that lack the column. */
export function isNotIn(column: string, values: string[]): string | undefined {
  return values.length > 0 ? `${column} IS NULL OR NOT (${isIn(column, values)})` : undefined;
}

export function is(column: string, value: string): string {
  return `${column} = ${literal(value)}`;
}

export function hasAny(column: string, values: string[]): string {
  return `array_has_any(${column}, [${values.map(literal).join(", ")}])`;
}

export function allOf(...conditions: (string | undefined)[]): string | undefined {
  const stated = conditions.filter((condition) => condition !== undefined);
  return stated.length > 0 ? stated.map((condition) => `(${condition})`).join(" AND ") : undefined;
}

/** The passages from some way before a place in a document to as far after it. */
export function isNear(document: string, position: number, reach: number): string {
  const own = "CAST(regexp_replace(concat('0', key), '[^0-9].*', '', 's') AS INT)";
  return `${is("document", document)} AND ${own} BETWEEN ${position - reach} AND ${position + reach}`;
}

export function foldTag(tag: string): string {
  return tag.normalize("NFC").toLowerCase();
}

/** Tags and date. Sources are chosen through their rules. */
export function matching({ tags, updated_after }: Filters): string | undefined {
  return allOf(
    tags?.length ? hasAny("tags", tags.map(foldTag)) : undefined,
    updated_after ? `updated_at > ${Date.parse(updated_after)}` : undefined,
  );
}
