import { parsedPage } from "./parser.js";
import { memoizeLastPage } from "../memoize.js";

/** A stretch of a page's source that its readers never see. */
export interface Hidden {
  start: number;
  end: number;
  /** A comment, script or embedded picture is never part of a passage. A tag may lie within one. */
  isTag: boolean;
  /** What readers see in its place, such as a shortcode's caption. */
  shown: string;
}

interface Syntax {
  opener: string;
  /** Absent if the opener is all of it. */
  closer?: RegExp;
  /** It must close before a blank line, unless it opens a line. */
  isInline?: boolean;
  /** Set for a tag: what is shown for it. */
  show?(source: string): string;
  /** What lies between opener and closer is shown as it is written. */
  isLiteral?: boolean;
}

const nothing = (): string => "";

/** Earlier ones win. Openers have no capturing groups and no unbounded repeats that nest. */
const SYNTAXES: Syntax[] = [
  { opener: "\\\\[`<{%]", isLiteral: true },
  { opener: "<!--", closer: /-->/g },
  {
    opener: "<(?:script|style)(?:\\s[^<>]{0,500})?>",
    closer: /<\/(?:script|style)>/gi,
    isInline: true,
  },
  { opener: "\\{%-? *comment\\b", closer: /\{%-? *endcomment *-?%\}/g },
  { opener: "\\{\\{[<%] *comment *[>%]\\}\\}", closer: /\{\{[<%] *\/comment *[>%]\}\}/g },
  { opener: "\\{::comment\\}", closer: /\{:\/(?:comment)?\}/g },
  { opener: "\\{%-? *#", closer: /%\}/g },
  { opener: "\\{\\{-? ?/\\*", closer: /\*\/ ?-?\}\}/g },
  { opener: "\\{ ?/\\*(?! #[\\w-]{1,200} \\*/)", closer: /\*\/ ?\}/g },
  { opener: "\\{#-?\\s", closer: /#\}/g, isInline: true },
  { opener: "<%#", closer: /%>/g },
  { opener: "(?<![\\w%])%%", closer: /%%/g, isInline: true },
  { opener: "^ {0,3}\\[[^\\]\\n]{1,200}\\]: +(?:#|<>) +[(\"'].*$" },
  { opener: "^import (?:[\\w*, ]{1,200}|[\\w, ]{0,99}\\{[\\w\\s,]{1,999}\\} )from [\"'].*$" },
  { opener: "^import [\"'][@.].*$" },
  { opener: "^export (?:const \\w+ =|default |function \\w+\\()", closer: /(?=\n\n)|$/g },
  { opener: "!\\[[^\\]\\n]{0,500}\\]\\(<?data:", closer: /\)/g },
  { opener: "^\\[[^\\]\\n]{1,200}\\]: *<?data:", closer: /(?=\n)|$/g },
  { opener: "<img\\b[^<>]{0,500}?[\"']data:", closer: />/g },
  { opener: "\\{%-? *raw *-?%\\}", closer: /\{%-? *endraw *-?%\}/g, isLiteral: true },
  { opener: "^\\{(?:%|\\{[<%]) *(?:end|/)?highlight\\b.*\\}$", show: () => "```" },
  { opener: "\\{%(?=-? *[a-z])", closer: /%\}/g, isInline: true, show: wordsOf },
  { opener: "\\{\\{[<%]", closer: /[>%]\}\}/g, isInline: true, show: wordsOf },
  {
    opener: "\\{\\{-? *(?=(?:site|page)\\.|[\"'])",
    closer: /\}\}/g,
    isInline: true,
    show: wordsOf,
  },
  { opener: "<%[=-]? ", closer: /%>/g, isInline: true, show: nothing },
  { opener: "\\{: ?(?:\\.|toc|no_toc|\\w{1,20}=)[^{}\\n]{0,200}\\}", show: nothing },
  { opener: "^ {0,8}:{3,9} ?[\\w-]{0,40}", show: nothing },
  { opener: " \\^[A-Za-z][A-Za-z0-9-]{3,40}$", show: nothing },
];

const OPENERS = new RegExp(
  ["(`+)", ...SYNTAXES.map(({ opener }) => `(${opener})`)].join("|"),
  "gm",
);
const LONGEST_INLINE = 4000;
/** Attributes that say how to draw something, and not what it says. */
const PLUMBING = /^(src|class|id|type|style|width|height|icon|colou?r|lang|align|target|rel)$/;

/** The quoted arguments of a template tag. In a link, that is its target. */
function wordsOf(tag: string): string {
  if (/^\{%-? *(if|elsif|unless|for|assign|set|case|when)\b/.test(tag)) return "";
  const target = /^\{%-? *(?:link|post_url) +([^\s"']+)/.exec(tag)?.[1];
  const words = [...tag.matchAll(/(?:(\w{1,40})=)?(?:"([^"]*)"|'([^']*)')/g)]
    .filter(([, name = ""]) => !PLUMBING.test(name))
    .map(([, , double, single]) => double ?? single ?? "")
    .filter((text) => !/^\S+\.(png|jpe?g|gif|svg|webp)$/i.test(text))
    .filter((text) => !(/^\{%-? *(include|render)/.test(tag) && /^\S+\.\w+$/.test(text)));
  return target ?? words.join(" ").replaceAll("\n", " ");
}

/** In order. Code shows everything as it is written, so nothing in it is hidden. */
export const hiddenIn: (markdown: string) => readonly Hidden[] = memoizeLastPage(findHidden);

function findHidden(markdown: string): Hidden[] {
  const found: Hidden[] = [];
  const openers = new RegExp(OPENERS);
  const closers = new Closers(markdown);
  let code: [number, number][] | undefined;
  let block = 0;
  for (let match = openers.exec(markdown); match; match = openers.exec(markdown)) {
    const start = match.index;
    code ??= codeBlocks(markdown);
    while ((code[block]?.[1] ?? Infinity) <= start) block++;
    const [codeStart = Infinity, codeEnd = 0] = code[block] ?? [];
    if (codeStart <= start) {
      openers.lastIndex = codeEnd;
      continue;
    }
    const from = openers.lastIndex;
    const syntax = SYNTAXES[match.findLastIndex((group) => group !== undefined) - 2];
    if (!syntax) {
      openers.lastIndex = codeSpanEnd(markdown, match[0], from);
      continue;
    }

    const [closerStart, end] = syntax.closer ? closers.next(syntax.closer, from) : [from, from];
    const mustStayInline =
      syntax.isInline &&
      (syntax.show || markdown[start - 1]?.trim() || markdown[start - 1] === " ");
    if (end === Infinity || (mustStayInline && !isInParagraph(markdown, from, end))) continue;
    openers.lastIndex = end;
    if (!syntax.isLiteral) {
      const shown = syntax.show?.(markdown.slice(start, end));
      found.push({ start, end, isTag: shown !== undefined, shown: shown ?? "" });
    } else if (syntax.closer) {
      found.push({ start, end: from, isTag: true, shown: "" });
      found.push({ start: closerStart, end, isTag: true, shown: "" });
    }
  }
  return found;
}

/** The page without what its readers never see. Every line stays at its number. */
export function shownMarkdown(
  markdown: string,
  hidden = hiddenIn(markdown),
  [from, to] = [0, markdown.length],
): string {
  let text = "";
  let done = from;
  for (const { start, end, shown } of hidden) {
    const lineBreaks = markdown
      .slice(Math.max(start, from), Math.min(end, to))
      .replace(/[^\n]+/g, "");
    text += markdown.slice(done, start) + (start < from ? "" : shown) + lineBreaks;
    done = end;
  }
  return text + markdown.slice(done, to);
}

/** Remembers each closer's next place, so that many unclosed openers take linear time. */
class Closers {
  readonly #text: string;
  readonly #places = new Map<RegExp, [number, number]>();

  constructor(text: string) {
    this.#text = text;
  }

  next(closer: RegExp, from: number): [start: number, end: number] {
    let place = this.#places.get(closer);
    if (!place || place[0] < from) {
      closer.lastIndex = from;
      const match = closer.exec(this.#text);
      place = match ? [match.index, match.index + match[0].length] : [Infinity, Infinity];
      this.#places.set(closer, place);
    }
    return place;
  }
}

function isInParagraph(text: string, from: number, to: number): boolean {
  return to - from < LONGEST_INLINE && !/\n[ \t]*\n/.test(text.slice(from, to));
}

function codeSpanEnd(text: string, backticks: string, from: number): number {
  const length = text.slice(from, from + LONGEST_INLINE).indexOf(backticks);
  const end = from + length + backticks.length;
  return length >= 0 && isInParagraph(text, from, end) ? end : from;
}

function codeBlocks(markdown: string): [number, number][] {
  if (!/```|~~~|^(?: {4}|\t)/m.test(markdown)) return [];
  const starts = [0, ...[...markdown.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const at = (line: number): number => starts[line] ?? markdown.length;
  return parsedPage(markdown).tokens.flatMap(({ type, map }, index, tokens) => {
    // Indented lines after a tag are the content of an element, as in MDX.
    const isIndented = type === "code_block" && tokens[index - 1]?.type !== "html_block";
    return map && (type === "fence" || isIndented) ? [[at(map[0]), at(map[1])]] : [];
  });
}
