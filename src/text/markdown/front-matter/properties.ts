import type { Properties } from "../../../core/document.js";
import { isoDate } from "../../dates.js";
import { type Field, isTable } from "./block.js";

/** Where Hugo and Zola keep a page's own fields. */
const OWN_FIELDS = /^(?:params|extra|taxonomies)$/i;
const UPDATED_KEY =
  /^(?:date[_ -]?)?(?:last[_ -]?)?(?:updated?|mod|modified)(?:[_ -]?(?:at|on|date))?$/i;
/** A day that has begun somewhere on Earth is not in the future. */
const AHEAD_MS = 14 * 3_600_000;

/** Every field that is a value or a list of values, under its key as written. */
export function propertiesOf(fields: Field[]): Properties {
  const nested = fields.flatMap(([key, value]) =>
    OWN_FIELDS.test(key) && isTable(value) ? Object.entries(value) : [],
  );
  const entries = [...fields, ...nested].flatMap(([key, value]) => {
    const text = Array.isArray(value) ? value.flatMap((item) => textOf(item) ?? []) : textOf(value);
    return text?.length && key.toLowerCase() !== "readers" ? [[key, text] as const] : [];
  });
  return Object.fromEntries(entries);
}

function textOf(value: unknown): string | undefined {
  // Without quotes, Obsidian's [[Page]] is a list in a list to YAML.
  if (Array.isArray(value)) return value.length === 1 ? textOf(value[0]) : undefined;
  if (isTable(value) || value === null || value === "null" || value === "~") return undefined;
  const text = value instanceof Date ? value.toISOString() : String(value ?? "");
  return text.replace(/\s+/g, " ").trim() || undefined;
}

/** The values of the first of these keys that is set, in any letter case. */
export function valuesOf(properties: Properties, ...names: string[]): string[] {
  const entries = Object.entries(properties);
  const found = names.flatMap((name) => entries.filter(([key]) => key.toLowerCase() === name));
  return [found[0]?.[1] ?? []].flat();
}

export function tagsIn(properties: Properties): string[] {
  const values = valuesOf(properties, "tags", "tag");
  const tags = values.length === 1 ? values.flatMap((value) => value.split(/,| (?=#)/)) : values;
  return tags.map((tag) => tag.trim().replace(/^#/, "")).filter(Boolean);
}

export interface Dates {
  updatedAt?: string;
  /** Site generators mean the day of publication by `date`. */
  publishedAt?: string;
  warning?: string;
}

export function datesIn(properties: Properties): Dates {
  const keys = Object.keys(properties).filter((key) => UPDATED_KEY.test(key));
  const updated = valuesOf(properties, "updated", ...keys.map((key) => key.toLowerCase()));
  const [written, date] = [updated[0], valuesOf(properties, "date")[0]];
  const dates = { updatedAt: pastDate(written), publishedAt: pastDate(date) };
  const faulty = written ?? (date && !isoDate(date) ? date : undefined);
  if (!faulty || dates.updatedAt) return dates;
  const fault = isoDate(faulty) ? "is in the future" : "is not clearly a date such as 2026-03-01";
  return { ...dates, warning: `Its date "${faulty}" ${fault}, so it is ignored.` };
}

function pastDate(written = ""): string | undefined {
  const date = isoDate(written);
  return date && Date.parse(date) < Date.now() + AHEAD_MS ? date : undefined;
}
