import type { Properties } from "../../src/core/document.js";
import type { Page } from "./api.js";
import { linkTo } from "./ids.js";
import { inlineMarkdown, link, oneLine, plainText } from "./rich-text.js";

type Property = Page["properties"][string];
type Rollup = Extract<Property, { type: "rollup" }>["rollup"];
type Value =
  | Property
  | Extract<Property, { type: "formula" }>["formula"]
  | Rollup
  | Extract<Rollup, { type: "array" }>["array"][number];

/** What a row may show of the pages that it is related to. */
export interface Related {
  titles: ReadonlyMap<string, string>;
  rollups: boolean;
  /** Without links and other marks. */
  plain?: boolean;
}

/** The title's key is the name of a column, so it varies. */
export function titleOf(page: Page): string {
  const title = Object.values(page.properties).find((property) => property.type === "title");
  return oneLine(plainText(title?.title ?? []));
}

export function tagsOf(page: Page): string[] {
  const tags = Object.values(page.properties).flatMap(optionsOf);
  return [...new Set(tags)].sort();
}

export function relatedIds(page: Page): string[] {
  return Object.values(page.properties).flatMap((property) =>
    property.type === "relation" ? property.relation.map(({ id }) => id) : [],
  );
}

/** A list item for each property that has a value, by name: Notion's own order is arbitrary. */
export function propertyLines(page: Page, related: Related): string[] {
  return Object.entries(page.properties)
    .filter(([, property]) => property.type !== "title")
    .map(([name, property]) => ({ name: oneLine(name), text: oneLine(textOf(property, related)) }))
    .filter(({ text }) => text)
    .map(({ name, text }) => `- ${name}: ${text}`)
    .sort();
}

export function propertiesOf(page: Page, related: Related): Properties {
  const values = Object.entries(page.properties)
    .filter(([, property]) => property.type !== "title")
    .map(([name, property]) => {
      const text = oneLine(textOf(property, { ...related, plain: true }));
      return [
        oneLine(name),
        property.type === "multi_select" ? optionsOf(property) : text,
      ] as const;
    });
  return Object.fromEntries(values.filter(([, value]) => value.length > 0));
}

function optionsOf(value: Value): string[] {
  if (value.type === "multi_select") return value.multi_select.map(({ name }) => name);
  if (value.type === "select" && value.select) return [value.select.name];
  if (value.type === "status" && value.status) return [value.status.name];
  return [];
}

function textOf(value: Value, related: Related): string {
  const written = related.plain ? plainText : inlineMarkdown;
  switch (value.type) {
    case "title":
      return written(value.title);
    case "rich_text":
      return written(value.rich_text);
    case "select":
    case "multi_select":
    case "status":
      return listed(optionsOf(value));
    case "string":
      return value.string ?? "";
    case "number":
      return String(value.number ?? "");
    case "checkbox":
      return yesOrNo(value.checkbox);
    case "boolean":
      return yesOrNo(value.boolean);
    case "date":
      return listed([value.date?.start, value.date?.end], " to ");
    case "url":
      return value.url ?? "";
    case "email":
      return value.email ?? "";
    case "phone_number":
      return value.phone_number ?? "";
    case "people":
      return listed(value.people.map(nameOf));
    case "created_by":
      return nameOf(value.created_by);
    case "created_time":
      return value.created_time;
    case "files":
      return listed(value.files.map(({ name }) => name));
    case "place":
      return listed([value.place?.name, value.place?.address]);
    case "unique_id":
      return listed([value.unique_id.prefix, value.unique_id.number?.toString()], "-");
    case "verification":
      return value.verification?.state ?? "";
    case "relation":
      return listed(value.relation.map(({ id }) => relationLink(id, related)));
    case "formula":
      return textOf(value.formula, related);
    case "rollup":
      return related.rollups ? textOf(value.rollup, related) : "";
    case "array":
      return listed(value.array.map((item) => textOf(item, related)));
    default:
      // Buttons have no value, and the last edit's time and author would change with every edit.
      return "";
  }
}

function relationLink(id: string, { titles, plain }: Related): string {
  const title = titles.get(id) ?? "";
  return title && !plain ? link(title, linkTo(id)) : title;
}

/** Without the capability to read users, a person is only an id. */
function nameOf(person: { id: string; name?: string | null }): string {
  return person.name ?? "";
}

function yesOrNo(value: boolean | null): string {
  if (value === null) return "";
  return value ? "Yes" : "No";
}

function listed(parts: (string | null | undefined)[], separator = ", "): string {
  return parts.filter(Boolean).join(separator);
}
