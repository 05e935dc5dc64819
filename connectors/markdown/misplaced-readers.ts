import { distance } from "fastest-levenshtein";
import { findBlock } from "../../src/text/markdown/front-matter/block.js";
import { parsedPage } from "../../src/text/markdown/parser.js";

/** It decides how a file marks code, where `readers:` is only an example. */
export type Syntax = "markdown" | "converted" | "notebook" | "html" | "rst" | "asciidoc";

const PRINCIPAL = /(?:group|user)s?:/gi;
/** A word, some punctuation, and then a user or a group. */
const WORD_AND_PRINCIPAL =
  /(?<![\p{L}_])([\p{L}_]{3,30})((?:[^\p{L}\p{N}|.]|content=|nbsp;|quot;){1,40})(?:group|user)s?:[^\s:]/giu;
const ACCESS_WORD =
  /^(?:access|acl|allow(?:ed)?|audience|permissions?|private|read(?:_?(?:by|access))?|readable_?by|restrict(?:ed)?(?:_?to)?|viewers?|visibility|visible_?to)$/;
const KEY_LINE = /^[^\p{L}\p{N}\n|]{0,20}(readers?)["'*_ \t]{0,9}[:=](.*)$/gimu;
const FENCE = /^[ \t]*(?:[\p{Pd}−─]{2,}|[—–―]|\+{2,}|;{3}|[<=>]{7} .*)[ \t]*$/mu;
const ASCIIDOC_LISTING = /^(-{4}|\.{4}|```).*\n[\s\S]*?(?:^\1$|(?![\s\S]))/gm;
const RST_LITERAL_BLOCK = /(?<=::.{0,30}\n)(?:[ \t].*\n?|\n)+/g;
const NEARBY_CHARACTERS = 1000;

/** Without invisible characters, and with ordinary spaces, letters and colons. */
export function withPlainCharacters(text: string): string {
  const isAscii = Buffer.byteLength(text) === text.length;
  return isAscii ? text : text.replace(/\p{Cf}/gu, "").normalize("NFKC");
}

/** The number of the first line outside code that looks like an attempt to restrict the page. */
export function findMisplacedReaders(original: string, syntax: Syntax): number | undefined {
  const text = withPlainCharacters(original);
  // Few pages get past this, and finding the code in one is slow.
  if (findAttempt(text) === undefined) return undefined;
  const prose = withoutCode(text, syntax);
  const index = findAttempt(prose);
  return index === undefined ? undefined : prose.slice(0, index).split("\n").length;
}

function findAttempt(text: string): number | undefined {
  const last = [...text.matchAll(PRINCIPAL)].at(-1);
  if (last) {
    // The full pattern is slow, and most pages name their last principal in their front matter.
    const head = text.slice(0, last.index + last[0].length + 2);
    for (const { 1: word = "", 2: gap = "", index } of head.matchAll(WORD_AND_PRINCIPAL)) {
      if (namesReaders(word.toLowerCase(), gap)) return index;
    }
  }
  if (!/reader/i.test(text)) return undefined;
  return [...text.matchAll(KEY_LINE)].find((match) => isField(text, match))?.index;
}

function namesReaders(word: string, gap: string): boolean {
  if (/(?:^|_|allowed)readers(?:_|$)/.test(word)) return true;
  // `owner: group:hr` restricts nothing, and neither does the policy `Action: user:Read`.
  if (!/^["']?\s*[:=]/.test(gap)) return false;
  const lookalikes = Math.min(word.replace(/\w/g, "").length, 4);
  const isMisspelt = distance(word, "readers") <= Math.max(2, lookalikes);
  return ACCESS_WORD.test(word) || (isMisspelt && !/^[hl]eaders?$/.test(word));
}

/** Tells `readers: hr` from a sentence such as "Readers: this guide is for you". */
function isField(text: string, { 0: line, 1: key, 2: rest = "", index }: RegExpExecArray): boolean {
  const value = rest.replace(/-->|%%/, "").trim();
  const end = index + line.length;
  const above =
    text
      .slice(Math.max(0, index - NEARBY_CHARACTERS), index)
      .split("\n\n")
      .at(-1) ?? "";
  const below = text.slice(end, end + NEARBY_CHARACTERS).split("\n\n")[0] ?? "";
  if (/^\W*everyone\W*$/.test(value) || /^\p{L}+ [^:]*[.!?]$/u.test(value)) return false;
  if (/^\[[^\]]*\]?,?$/.test(value)) return true;
  if (!value && !/^\n\s*- /.test(below)) return false;
  // Dashes straight under a first line make it a heading.
  const isHeading = index > 0 && !above.trim() && key !== "readers";
  if (FENCE.test(above) || (FENCE.test(below) && !isHeading)) return true;
  const startsParagraph = /^(?:\s*|[\w-]+ ?[:=].*)$/.test(above.trim().split("\n").at(-1) ?? "");
  const isNames = /^[^\s,]*[^\s,.](?:, ?[^\s,]+)*$/.test(value) || (!value && index === 0);
  return (key === "readers" || index === 0) && startsParagraph && isNames;
}

function withoutCode(text: string, syntax: Syntax): string {
  if (syntax === "html") return withoutElements(text);
  if (syntax === "asciidoc") return withoutSpans(text.replace(ASCIIDOC_LISTING, blank));
  if (syntax === "rst") return withoutSpans(text.replace(RST_LITERAL_BLOCK, blank));
  // Front matter is not Markdown: what is indented in it is no code.
  const block = findBlock(text);
  const head = block && !block.fault ? block.raw : "";
  const body = text.slice(head.length);
  const lines = body.split("\n");
  for (const { type, map } of parsedPage(body).tokens) {
    if (!map || (type !== "fence" && type !== "code_block")) continue;
    // Nor is front matter that was pasted with an indent.
    const isFirst = type === "code_block" && !head && map[0] <= 1 && !lines[0]?.startsWith("#");
    // A notebook keeps its front matter in a first, raw cell, which is converted as code.
    const isRawCell = syntax === "notebook" && map[0] === 0 && lines[0] === "```";
    if (!isFirst && !isRawCell) lines.fill("", map[0], map[1]);
  }
  return head + withoutSpans(withoutElements(lines.join("\n")));
}

function withoutElements(text: string): string {
  let open: string | undefined;
  const parts = text.split(/(<\/?(?:pre|code|script|textarea)\b)/i).map((part, index, all) => {
    const tag = part.toLowerCase();
    if (index % 2 === 0) return open ? blank(part) : part;
    if (tag === `</${open}`) open = undefined;
    // A sentence may mention <pre> and never close it.
    else if (!open && all[index + 2] && !tag.startsWith("</")) open = tag.slice(1);
    return part;
  });
  return parts.join("");
}

function withoutSpans(text: string): string {
  return text.replace(/`[^`\n]+`/g, (span) =>
    /readers?\W*[:=]|^`readers`$/i.test(span) ? "code" : span,
  );
}

function blank(text: string): string {
  return text.replace(/[^\n]+/g, "");
}
