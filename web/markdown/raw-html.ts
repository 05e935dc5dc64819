/**
 * Tells the HTML that an author wrote from words in angle brackets, such as <table-name>.
 * This decides what is shown. What is safe is the sanitiser's decision.
 */
import MarkdownIt, { type MarkdownIt as Parser, type StateBlock } from "markdown-it";

const names = (list: string): Set<string> => new Set(list.split(" "));

const BLOCKS = names(
  "article aside blockquote caption center col colgroup dd details div dl dt fieldset figcaption " +
    "figure footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section summary table " +
    "tbody td tfoot th thead tr ul",
);
const EMBEDS = names("audio embed iframe object video");
const UNSEEN = names("script style");
const OTHERS = names(
  "a abbr address b big br button cite code del dfn em font i img input ins kbd label " +
    "link mark meta picture q s samp small source span strike strong sub sup svg time tt u var wbr",
);
const NEED_NO_END = names("br hr img li p wbr");

const TAG = /<(\/?)([a-z][\w:.-]*)((?:[\s/](?:"[^"<]*"|'[^'<]*'|[^<>"'])*)?)>/gi;
const REPORTED = /"[^"]*"|'[^']*'|(\s(?:style|on[a-z]+))(?=\s*=)/gi;
const END_TAG = /<\/([a-z][\w:.-]*)\s*>/gi;

export function rawHtml(parser: Parser): void {
  const { ruler } = new MarkdownIt().block;
  ruler.enableOnly("html_block");
  const [htmlBlock] = ruler.getRules("");
  parser.block.ruler.at(
    "html_block",
    (state, line, end, silent) =>
      opensBlock(state, line) && Boolean(htmlBlock?.(state, line, end, silent)),
    { alt: ["paragraph", "reference", "blockquote"] },
  );

  parser.core.ruler.push("raw_html", ({ tokens }) => {
    for (const token of tokens) {
      if (token.type === "html_block") {
        token.content = rewrite(token.content, endedIn(token.content), token.map?.[0] ?? 0);
      }
      const tags = token.children?.filter(({ type }) => type === "html_inline") ?? [];
      const ended = endedIn(tags.map(({ content }) => content).join(""));
      for (const tag of tags) tag.content = rewrite(tag.content, ended);
    }
  });
}

/** CommonMark lets any lone tag, even <br>, switch Markdown off until the next blank line. */
function opensBlock({ src, bMarks, tShift, eMarks }: StateBlock, line: number): boolean {
  const start = (bMarks[line] ?? 0) + (tShift[line] ?? 0);
  if (src[start] !== "<") return false;
  const name = /^<\/?(!--|[\w-]+)/.exec(src.slice(start, eMarks[line]))?.[1]?.toLowerCase() ?? "";
  return name === "!--" || name === "svg" || BLOCKS.has(name) || UNSEEN.has(name);
}

function endedIn(html: string): Set<string> {
  return new Set(Array.from(html.matchAll(END_TAG), ([, name = ""]) => name.toLowerCase()));
}

/** In a block, which starts after the line `linesAbove`, each element is told its line. */
function rewrite(html: string, ended: Set<string>, linesAbove?: number): string {
  const isBlock = linesAbove !== undefined;
  let line = (linesAbove ?? 0) + 1;
  let counted = 0;
  return html.replace(TAG, (tag, slash: string, written: string, rest: string, at: number) => {
    for (; counted < at; counted++) if (html[counted] === "\n") line++;
    const name = written.toLowerCase();
    const hasAttributes = rest.includes("=") || rest.endsWith("/");
    const isElement = [BLOCKS, EMBEDS, UNSEEN, OTHERS].some((known) => known.has(name));
    if (!isElement) {
      // MDX components are wrappers, and SVG's shapes go with their drawing.
      const isComponent =
        /^[A-Z][a-z]/.test(written) && (ended.has(name) || hasAttributes || slash);
      return isComponent || ended.has("svg") ? "" : asText(tag);
    }
    const standsAlone = NEED_NO_END.has(name) || (isBlock && BLOCKS.has(name));
    if (!slash && !hasAttributes && !standsAlone && !ended.has(name)) return asText(tag);

    // The browser would report each style and handler to the console, even while it only parses.
    if (UNSEEN.has(name)) return `<${slash}script>`;
    const attributes = rest.replace(REPORTED, (match, isName) => (isName ? " unused" : match));
    if (EMBEDS.has(name)) return slash ? "" : `<img data-kind="Embedded content"${attributes}>`;
    if (slash) return tag;
    if (name === "svg") return "<img><svg>";
    if (!isBlock) return `<${name}${attributes}>`;
    const skipped = name === "pre" && html[at + tag.length] === "\n" ? 1 : 0;
    return `<${name} data-line="${line + skipped}"${attributes}>`;
  });
}

function asText(tag: string): string {
  return `&lt;${tag.slice(1)}`;
}
