import { parse as parseToml, TomlDate, TomlError } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { messageOf } from "../../../core/errors.js";

export type Field = [key: string, value: unknown];

export interface Block {
  /** The text from the top of the file to the closing line, or to the end if there is none. */
  raw: string;
  /** What lies between the opening and the closing line, at its own line numbers. */
  source: string;
  language: "YAML" | "TOML";
  fault?: string;
}

const MAX_BLOCK_LENGTH = 64 * 2 ** 10;
/** More lenient than site generators are, since a block that is overlooked restricts nobody. */
const OPENING = /^\s*(?:<!--[^>]*>\s*){0,9}(-{3,}|\+{3})[ \t]*(ya?ml *|toml *|#.*)?\n/;
const CLOSING = /^(?:-{3,}|\.{3}|\+{3})[ \t]*$/m;

export function findBlock(text: string): Block | undefined {
  const opening = OPENING.exec(text);
  if (!opening) return undefined;
  const [head, marks, label] = opening;
  const language = marks === "+++" || label?.startsWith("toml") ? "TOML" : "YAML";
  const rest = text.slice(head.length);
  const closing = CLOSING.exec(rest);
  if (!closing) {
    return { raw: text, source: rest, language, fault: `the opening ${marks} is never closed` };
  }
  const inside = rest.slice(0, closing.index);
  const raw = head + inside + closing[0];
  const block: Block = { raw, source: head.replace(/[^\n]+/g, "") + inside, language };
  return raw.length > MAX_BLOCK_LENGTH ? { ...block, fault: "it is longer than 64 KB" } : block;
}

/** The fields, or what is wrong with the block. */
export function parseFields({ source, language, fault }: Block): Field[] | string {
  if (fault) return fault;
  if (!source.trim()) return [];
  let data: unknown;
  try {
    // The failsafe schema keeps `title: 1.10` as it is written.
    data =
      language === "TOML"
        ? parseToml(source, { integersAsBigInt: true })
        : parseYaml(source, { schema: "failsafe", logLevel: "error", merge: true });
  } catch (error) {
    const place = error instanceof TomlError ? ` at line ${error.line}` : "";
    return `it is not valid ${language} (${messageOf(error).replace(/:?\n.*/s, "")}${place})`;
  }
  return isTable(data) ? Object.entries(data) : "it is not a list of `key: value` lines";
}

export function isTable(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  return !Array.isArray(value) && !(value instanceof TomlDate);
}
