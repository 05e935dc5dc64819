import { parse } from "yaml";
import { type Access, OPEN, readersSchema } from "../../src/core/access.js";
import { messageOf, UnindexableError } from "../../src/core/errors.js";

export interface FrontMatter {
  /** The page, with blank lines in place of valid front matter. */
  markdown: string;
  access: Access;
  title?: string;
  tags: string[];
  updatedAt?: string;
  warning?: string;
}

interface Block {
  /** The text from the top of the file to the closing line, or to the end if there is none. */
  raw: string;
  /** What lies between the two lines of dashes, at its own line numbers. */
  yaml: string;
  fault?: string;
}

/** In lower case, since people write `Title` and `Readers` too. */
type Fields = [key: string, value: unknown][];

const MAX_BLOCK_LENGTH = 64 * 2 ** 10;
/** More lenient than site generators are, since a block that is overlooked restricts nobody. */
const OPENING = /^\s*(?:<!--[^>]*>\s*){0,9}(-{3,}|\+{3})[ \t]*(?:ya?ml *|toml *|#.*)?\n/;
const CLOSING = /^(?:-{3,}|\.{3}|\+{3})[ \t]*$/m;
const READERS_KEY = /^[ \t"'-]*readers?["' \t]*[:=]/im;
const DATE_KEYS = ["updated", "updated_at", "last_modified_at", "lastmod", "date"];

/** Throws `UnindexableError` if the page may name readers that cannot be read. */
export function readFrontMatter(text: string): FrontMatter {
  const plain: FrontMatter = { markdown: text, access: OPEN, tags: [] };
  const block = findBlock(text);
  if (!block) return plain;
  const fields = parseFields(block);
  if (typeof fields === "string") {
    if (/\breaders\b/i.test(block.raw) || READERS_KEY.test(block.raw)) throw denied(fields);
    // Dashes with no key after them are a rule above ordinary text.
    const hasKeys = /^\s*[\w-]+[ \t]*[:=]/.test(block.yaml);
    return hasKeys ? { ...plain, warning: `Its front matter is read as text: ${fields}.` } : plain;
  }
  return {
    markdown: blanked(block.raw) + text.slice(block.raw.length),
    access: accessIn(fields, block),
    title: textOf(fieldOf(fields, "title")),
    tags: tagsIn(fields),
    ...dateIn(fields),
  };
}

let lastRead: { raw: string; access: Access } | undefined;

/** Parsing YAML is most of the cost of a listing, so it is left out where it cannot matter. */
export function readAccess(text: string): Access {
  const raw = findBlock(text)?.raw ?? "";
  if (!/reader|\\/i.test(raw)) return OPEN;
  // Neighbouring pages often have the same front matter.
  if (raw !== lastRead?.raw) lastRead = { raw, access: readFrontMatter(text).access };
  return lastRead.access;
}

function findBlock(text: string): Block | undefined {
  const opening = OPENING.exec(text);
  if (!opening) return undefined;
  const [head, marks] = opening;
  const rest = text.slice(head.length);
  const closing = CLOSING.exec(rest);
  if (!closing) return { raw: text, yaml: rest, fault: `the opening ${marks} is never closed` };
  const block = {
    raw: head + rest.slice(0, closing.index) + closing[0],
    yaml: blanked(head) + rest.slice(0, closing.index),
  };
  if (marks === "+++") return { ...block, fault: "it is TOML, not YAML between --- lines" };
  if (block.raw.length > MAX_BLOCK_LENGTH) return { ...block, fault: "it is longer than 64 KB" };
  return block;
}

function blanked(text: string): string {
  return text.replace(/[^\n]+/g, "");
}

/** The fields, or what is wrong with the block. */
function parseFields({ yaml, fault }: Block): Fields | string {
  if (fault) return fault;
  if (!yaml.trim()) return [];
  let data: unknown;
  try {
    // The failsafe schema keeps `title: 1.10` as it is written.
    data = parse(yaml, { schema: "failsafe", logLevel: "error", merge: true });
  } catch (error) {
    return `it is not valid YAML (${messageOf(error).replace(/:?\n.*/s, "")})`;
  }
  if (typeof data !== "object" || data === null || Array.isArray(data)) {
    return "it is not a list of `key: value` lines";
  }
  return Object.entries(data).map(([key, value]) => [key.toLowerCase(), value]);
}

function accessIn(fields: Fields, block: Block): Access {
  const levels = fields.filter(([key]) => key === "readers");
  if (levels.length === 0 && READERS_KEY.test(block.yaml)) {
    throw denied("the key must be spelled `readers` and not be indented");
  }
  return levels.map(([, value]) => {
    const readers = readersSchema.safeParse(value);
    if (!readers.success) throw denied(readers.error.issues[0]?.message ?? "it is not a list");
    return readers.data;
  });
}

function denied(reason: string): UnindexableError {
  return new UnindexableError(
    `Shown to nobody until the readers in its front matter can be read: ${reason}.`,
  );
}

function fieldOf(fields: Fields, name: string): unknown {
  return fields.find(([key]) => key === name)?.[1];
}

function textOf(value: unknown): string | undefined {
  if (typeof value !== "string" || value === "null" || value === "~") return undefined;
  return value.replace(/\s+/g, " ").trim() || undefined;
}

function tagsIn(fields: Fields): string[] {
  const value = fieldOf(fields, "tags");
  const tags: unknown[] = Array.isArray(value) ? value : (textOf(value)?.split(",") ?? []);
  return [...new Set(tags.flatMap((tag) => textOf(tag) ?? []))];
}

function dateIn(fields: Fields): Pick<FrontMatter, "updatedAt" | "warning"> {
  const written = DATE_KEYS.map((key) => textOf(fieldOf(fields, key))).find(Boolean);
  if (!written) return {};
  const updatedAt = isoDate(written);
  if (updatedAt) return { updatedAt };
  return { warning: `Its date "${written}" is not YYYY-MM-DD, so the file's own time is used.` };
}

/** Year first only, since 01/02/2024 has two meanings. Without a zone, the time is UTC. */
function isoDate(written: string): string | undefined {
  const form = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d[\d:.]*) ?(Z|[+-]\d\d:?\d\d)?)?$/;
  const [, day, time = "00:00", zone = "Z"] = form.exec(written) ?? [];
  const moment = Date.parse(`${day}T${time}${zone}`);
  return day && !Number.isNaN(moment) ? new Date(moment).toISOString() : undefined;
}
