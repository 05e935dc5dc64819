import { readFile } from "node:fs/promises";
import { closest, distance } from "fastest-levenshtein";
import { type Document, isMap, isScalar, isSeq, LineCounter, type Node, parseDocument } from "yaml";
import type { z } from "zod";
import { withUnixNewlines } from "../core/document.js";
import { codeOf, messageOf, UsageError } from "../core/errors.js";

export type Path = PropertyKey[];

export interface UnsetVariable {
  path: Path;
  error: UsageError;
}

/** Takes the place of an unset variable. It passes as text, as a path and as an address. */
export const PLACEHOLDER = "https://unset.invalid";

const MAX_BYTES = 5 * 2 ** 20;

/** A YAML file whose mistakes are reported by key and line. Values are never quoted: they may be secret. */
export class YamlFile {
  readonly text: string;
  readonly #name: string;
  readonly #lines = new LineCounter();
  readonly #document: Document;

  constructor(name: string, text: string) {
    this.text = text;
    this.#name = name;
    this.#document = parseDocument(withUnixNewlines(text), {
      lineCounter: this.#lines,
      prettyErrors: false,
      merge: true,
    });
    const [error] = this.#document.errors;
    if (error) {
      throw new UsageError(
        `${name}, line ${this.#lines.linePos(error.pos[0]).line}: ${error.message.split(": ")[0]}. ` +
          "Indent with spaces, and put quotes around a value that holds * : # or { }.",
      );
    }
  }

  static async read(path: string): Promise<YamlFile> {
    const bytes = await readFile(path).catch((error) => {
      throw new UsageError(
        codeOf(error) === "ENOENT"
          ? `There is no ${path}. Write one with kb init, name one with --config, or use --dir FOLDER.`
          : `Cannot read ${path}: ${messageOf(error)}`,
      );
    });
    if (bytes.length > MAX_BYTES)
      throw new UsageError(`${path} is over 5 MB. Is it the right file?`);
    let text: string;
    try {
      text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    } catch {
      throw new UsageError(`${path} is not UTF-8 text. Save it as UTF-8.`);
    }
    return new YamlFile(path, text);
  }

  /** The content, with `${NAME}` read from the environment. */
  content(): { values: unknown; unset: UnsetVariable[] } {
    let content: unknown;
    try {
      content = this.#document.toJS();
    } catch {
      throw new UsageError(`${this.#name}: a value that starts with * needs quotes around it.`);
    }
    const unset: UnsetVariable[] = [];
    return { values: this.#expand(content ?? {}, [], unset), unset };
  }

  parse<Value>(schema: z.ZodType<Value>, value: unknown, at: Path = []): Value {
    const result = schema.safeParse(value, { error: advice });
    if (result.success) return result.data;
    const faults = result.error.issues.map((issue) => {
      const key = issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [];
      const message = issue.code === "invalid_key" ? issue.issues[0]?.message : undefined;
      return this.fault([...at, ...issue.path, ...key], message ?? issue.message).message;
    });
    throw new UsageError(faults.join("\n"));
  }

  fault(path: Path, advice: string): UsageError {
    const key = path.length > 0 ? `${path.join(".")}: ` : "";
    const line = this.text ? `, line ${this.#lineOf(path)}` : "";
    return new UsageError(`${this.#name}${line}: ${key}${advice}`);
  }

  #expand(value: unknown, path: Path, unset: UnsetVariable[]): unknown {
    if (typeof value === "string") {
      return value.replace(/\$\{(\w+)\}/g, (_, name: string) => {
        const found = process.env[name];
        if (found) return found;
        const advice = `the environment variable ${name} is not set. Set it, or remove the key.`;
        unset.push({ path, error: this.fault(path, advice) });
        return PLACEHOLDER;
      });
    }
    if (Array.isArray(value))
      return value.map((item, index) => this.#expand(item, [...path, index], unset));
    if (typeof value !== "object" || value === null) return value;
    // A section with nothing under it is left out. An empty `readers` must not turn into everyone.
    const entries = Object.entries(value).map(([key, item]) => {
      const isEmptySection =
        item === null && (path.length === 0 || (path.length === 1 && path[0] === "users"));
      return [key, isEmptySection ? undefined : this.#expand(item, [...path, key], unset)];
    });
    return Object.fromEntries(entries);
  }

  /** The line of the key, or of the nearest parent that the file has. */
  #lineOf(path: Path): number {
    let node: unknown = this.#document.contents;
    let offset = 0;
    for (const step of path) {
      const pair =
        isMap(node) && node.items.find(({ key }) => isScalar(key) && `${key.value}` === step);
      const found = pair ? pair.key : isSeq(node) && node.items[Number(step)];
      if (!found) break;
      offset = (found as Node).range?.[0] ?? offset;
      node = pair ? pair.value : found;
    }
    return this.#lines.linePos(offset).line;
  }
}

const TYPE_NAMES: Record<string, string> = {
  string: "text (put quotes around a number)",
  array: "a list, such as [a, b]",
  object: "keys and values, indented under it",
  record: "keys and values, indented under it",
  boolean: "true or false",
  int: "a whole number",
};

function advice(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_type") {
    if (issue.input === undefined) return "is missing. Add it.";
    return `write ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}`;
  }
  if (issue.code !== "unrecognized_keys") return undefined;
  const known = Object.keys((issue.inst as z.ZodObject).shape ?? {});
  const given = (issue.keys[0] ?? "").toLowerCase();
  const nearest = closest(given, [...known, "readers", "schedule"]);
  return distance(given, nearest.toLowerCase()) <= 2 && nearest !== issue.keys[0]
    ? `unknown key. Did you mean ${nearest}?`
    : `unknown key. Remove it, or use one of ${known.join(", ")}.`;
}
