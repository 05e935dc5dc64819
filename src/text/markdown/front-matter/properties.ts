import type { Properties } from "../../../core/document.js";
import { type Field, isTable } from "./block.js";

/** Where Hugo and Zola keep a page's own fields. */
const OWN_FIELDS = /^(?:params|extra|taxonomies)$/i;
const DATE_KEYS = ["updated", "updated_at", "last_modified_at", "lastmod", "date"];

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

export function dateIn(properties: Properties): { updatedAt?: string; warning?: string } {
  const [written] = valuesOf(properties, ...DATE_KEYS);
  if (!written) return {};
  const updatedAt = isoDate(written);
  if (updatedAt) return { updatedAt };
  return { warning: `Its date "${written}" is not YYYY-MM-DD, so it is ignored.` };
}

/** Year first only, since 01/02/2024 has two meanings. Without a zone, the time is UTC. */
function isoDate(written: string): string | undefined {
  const form = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d[\d:.]*) ?(Z|[+-]\d\d:?\d\d)?)?$/;
  const [, day, time = "00:00", zone = "Z"] = form.exec(written) ?? [];
  const moment = Date.parse(`${day}T${time}${zone}`);
  return day && !Number.isNaN(moment) ? new Date(moment).toISOString() : undefined;
}
