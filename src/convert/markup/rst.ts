import { decodeText } from "../../text/decode.js";
import { headingsOf } from "../../text/markdown/headings.js";
import { backticks } from "../../text/markdown/writing.js";
import type { ConvertedFile } from "../converted-file.js";

const ADORNMENT = /^([!-/:-@[-`{-~])\1+$/;
const DIRECTIVE = /^\.\. +([\w:-]+?):: ?(.*)$/;
const CODE_DIRECTIVE = /^(?:code|code-block|sourcecode|parsed-literal|math)$/;
/** These steer the site's generator, and show no text of their own. */
const UNSHOWN_DIRECTIVE = /^(?:toctree|contents|index|meta|raw|highlight|image|role)$/;
const TABLE_BORDER = /^(?:\+[-=+]{3,}\+|=+(?: +=+)+)$/;

/** reStructuredText with its headings, code and links as Markdown. Every line keeps its number. */
export function convertRst(bytes: Uint8Array): ConvertedFile {
  const markdown = new RstReader(decodeText(bytes)).read();
  const title = headingsOf(markdown).find(({ level }) => level === 1)?.text;
  return { title, markdown, anchors: [] };
}

class RstReader {
  readonly #source: string[];
  readonly #lines: string[];
  /** A heading's level is the order in which its kind of underline first appears. */
  readonly #adornments: string[] = [];

  constructor(text: string) {
    this.#source = text.split("\n").map((line) => line.replaceAll("\t", "        ").trimEnd());
    this.#lines = this.#source.map(() => "");
  }

  read(): string {
    let at = 0;
    while (at < this.#source.length) {
      at = this.#heading(at) ?? this.#markup(at) ?? this.#table(at) ?? this.#text(at);
    }
    return this.#lines.join("\n");
  }

  // Each of these reads what starts at a line, and returns the line after it.

  #heading(at: number): number | undefined {
    const isOverlined = ADORNMENT.test(this.#line(at)) && this.#line(at + 2) === this.#line(at);
    const line = isOverlined ? at + 1 : at;
    const text = this.#line(line).trim();
    const underline = this.#line(line + 1);
    const isLongEnough = underline.length >= Math.min(text.length, 3);
    if (!text || !ADORNMENT.test(underline) || !isLongEnough) return undefined;
    const adornment = `${underline[0]}${isOverlined}`;
    if (!this.#adornments.includes(adornment)) this.#adornments.push(adornment);
    const level = Math.min(this.#adornments.indexOf(adornment) + 1, 6);
    this.#lines[line] = `${"#".repeat(level)} ${inline(text)}`;
    return line + 2;
  }

  /** Directives, comments, footnotes and link targets all start with two dots. */
  #markup(at: number): number | undefined {
    const text = this.#line(at).trim();
    if (!/^\.\.(?: |$)/.test(text)) return undefined;
    const end = this.#blockEnd(at);
    const [, name, argument = ""] = DIRECTIVE.exec(text) ?? [];
    if (!name) {
      const isShown = /^\.\. +(?:\[|_[^:]+: +\w+:)/.test(text);
      if (isShown) this.#lines[at] = inline(text.replace(/^\.\. +_?/, "")).replace("]:", "]\\:");
      // Two dots alone only end the block above them.
      return isShown || (text === ".." && !this.#line(at + 1)) ? at + 1 : end;
    }
    if (UNSHOWN_DIRECTIVE.test(name)) return end;
    let body = at + 1;
    while (body < end && /^ +:[\w-]+:(?: |$)/.test(this.#line(body))) body++;
    if (CODE_DIRECTIVE.test(name) && body < end) return this.#code(at, body, end, argument);
    const label = name.charAt(0).toUpperCase() + name.slice(1);
    this.#lines[at] = `**${label}:** ${inline(argument)}`.trimEnd();
    return body;
  }

  /** A table is drawn with spaces, which only a code block keeps. */
  #table(at: number): number | undefined {
    if (!TABLE_BORDER.test(this.#line(at).trim())) return undefined;
    let last = at;
    while (this.#line(last + 1)) last++;
    const isClosed = last > at + 1 && TABLE_BORDER.test(this.#line(last).trim());
    if (isClosed) return this.#code(at, at + 1, last, "");
    for (let line = at; line <= last; line++) this.#lines[line] = inline(this.#line(line).trim());
    return last + 1;
  }

  #text(at: number): number {
    const text = this.#line(at).trim();
    if (ADORNMENT.test(text) && text !== "::") return at + 1;
    // Markdown would take four spaces for code, where this format means a quotation or a definition.
    const isItem = /^(?:[-*+]|\d+\.|#\.) /.test(text);
    const indent = " ".repeat(isItem ? Math.min(indentOf(this.#line(at)), 3) : 0);
    const shown = text
      .replace(/^#\. /, "1. ")
      .replace(/(?:^| )::$/, "")
      .replace(/::$/, ":");
    this.#lines[at] = indent + inline(shown).replace(/^(?=#|>|```|~~~)/, "\\");
    const end = text.endsWith("::") && !this.#line(at + 1) ? this.#blockEnd(at) : at;
    return end > at + 2 ? this.#code(at + 1, at + 2, end, "") : at + 1;
  }

  /** The fences take the place of the lines around the code. */
  #code(opening: number, from: number, end: number, language: string): number {
    const code = this.#source.slice(from, end);
    const indents = code.filter(Boolean).map(indentOf);
    const indent = indents.reduce((least, other) => Math.min(least, other), Infinity);
    const hasRoom = !this.#line(end) || TABLE_BORDER.test(this.#line(end).trim());
    const fence = hasRoom ? backticks(code.join("\n"), 3) : "";
    for (const [offset, line] of code.entries()) this.#lines[from + offset] = line.slice(indent);
    if (!hasRoom) return end;
    this.#lines[opening] = fence + (/^[\w+#-]*/.exec(language.trim())?.[0] ?? "");
    this.#lines[end] = fence;
    return end + 1;
  }

  /** After the last of the lines that are indented under this one. */
  #blockEnd(at: number): number {
    const line = this.#line(at);
    const indent = /^ *(?:[-*+] +|(?:\d+|#)\. +)?/.exec(line)?.[0].length ?? 0;
    let end = at + 1;
    for (let next = end; next < this.#source.length; next++) {
      if (!this.#line(next)) continue;
      if (indentOf(this.#line(next)) <= indent) break;
      end = next + 1;
    }
    return end;
  }

  #line(at: number): string {
    return this.#source[at] ?? "";
  }
}

function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

/** Literals, links and roles. Emphasis is written as in Markdown. */
function inline(text: string): string {
  const markup = /``.{1,500}?``|(?::[\w:-]{1,40}:)?`([^`]{1,500})`(_{0,2})|<(?=[a-z/!?])/gi;
  return text.replace(markup, (whole, content: string | undefined, underscores: string) => {
    if (content === undefined) return whole === "<" ? "\\<" : whole;
    const [, label, target] = /^([^<]*)<([^<>]+)>$/.exec(content) ?? [];
    if (!underscores) return label?.trim() || `\`${content}\``;
    return target ? `[${label?.trim() || target}](${target})` : content;
  });
}
