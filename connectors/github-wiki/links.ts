import { slug } from "github-slugger";
import { parsedPage, type Token } from "../../src/text/markdown/parser.js";
import { partsOf, WIKILINK } from "../../src/text/markdown/wikilinks.js";
import { encodeName, looseName } from "./names.js";

const CODE_SPAN = /(?<![`\\])(?<ticks>`+)(?!`).*?(?<!`)\k<ticks>(?!`)|<code>[^<]*<\/code>/;
const CODE_SPAN_OR_LINK = new RegExp(`${CODE_SPAN.source}|${WIKILINK.source}`, "gs");
const IMAGE = /\.(png|jpe?g|gif|svg|webp)(\?.*)?$/i;
const EXTERNAL = /^(https?:\/\/|mailto:)/i;

/** Turns the `[[links]]` of one wiki into Markdown links. */
export class Links {
  readonly #base: string;
  readonly #names: Set<string>;
  readonly #byLooseName: Map<string, string>;

  constructor(base: string, names: string[]) {
    this.#base = base;
    this.#names = new Set(names);
    this.#byLooseName = new Map(names.map((name) => [looseName(name), name]));
  }

  /** Leaves code alone, and every line where it was. */
  rewrite(markdown: string): string {
    if (!markdown.includes("[[")) return markdown;
    const pieces = blocks(markdown).map(({ text, isCode }) => {
      if (isCode) return text;
      return text.replace(CODE_SPAN_OR_LINK, (match: string, _ticks: string, inside?: string) =>
        inside === undefined ? match : this.#convert(inside),
      );
    });
    return pieces.join("\n");
  }

  /** Differs whenever other pages make `rewrite` differ, at a fraction of its cost. */
  resolved(markdown: string): string[] {
    return Array.from(markdown.matchAll(WIKILINK), ([, inside = ""]) => this.#convert(inside));
  }

  /** The names of the pages that the `[[links]]` lead to, in any markup. */
  targets(text: string): string[] {
    return Array.from(text.matchAll(WIKILINK), ([, inside = ""]) => inside).flatMap((inside) => {
      const sides = partsOf(inside).slice(0, 2);
      const names = sides.map((side) => this.#page(side) ?? this.#page(side.replace(/#.*/, "")));
      return names.findLast(Boolean) ?? [];
    });
  }

  #convert(inside: string): string {
    const [left = "", ...rest] = partsOf(inside);
    const right = rest[0] || left;
    if (!left || left === "_TOC_") return `[[${inside}]]`;
    if (IMAGE.test(left) && !this.#page(left)) {
      const alt = rest.find((option) => option.startsWith("alt="))?.slice("alt=".length);
      return `![${alt ?? ""}](${this.#fileUrl(left)})`;
    }
    // The order is text, then target, but GitHub's own manual shows the reverse.
    const reversed = !this.#isTarget(right) && this.#isTarget(left);
    const [text, target] = reversed ? [right, left] : [left, right];
    return `[${text}](${this.#url(target)})`;
  }

  #isTarget(side: string): boolean {
    return EXTERNAL.test(side) || this.#page(side.replace(/#.*/, "")) !== undefined;
  }

  #page(written: string): string | undefined {
    const name = written.slice(written.lastIndexOf("/") + 1).replaceAll(" ", "-");
    return this.#names.has(name) ? name : this.#byLooseName.get(looseName(name));
  }

  #url(target: string): string {
    if (EXTERNAL.test(target) || IMAGE.test(target)) return this.#fileUrl(target);
    // A page's own name may hold a number sign, as in "C# style".
    const [page = "", heading] = this.#page(target) ? [target] : target.split("#");
    const fragment = heading ? `#${encodeName(slug(heading))}` : "";
    if (!page) return fragment;
    return `${this.#base}/${encodeName(this.#page(page) ?? page.replaceAll(" ", "-"))}${fragment}`;
  }

  #fileUrl(target: string): string {
    if (EXTERNAL.test(target)) return target.replace(/[ ()]/g, encodeName);
    return [this.#base, ...target.split("/").filter(Boolean).map(encodeName)].join("/");
  }
}

/** Cuts the text wherever a block starts or ends, since no code span reaches across. */
function blocks(markdown: string): { text: string; isCode: boolean }[] {
  const lines = markdown.split("\n");
  const { tokens } = parsedPage(markdown);
  const codeStarts = new Set(tokens.filter(isCodeBlock).map(({ map }) => map?.[0]));
  const edges = new Set([0, ...tokens.flatMap(({ map }) => map ?? [])]);
  const starts = [...edges].filter((line) => line < lines.length).sort((a, b) => a - b);
  return starts.map((start, index) => ({
    text: lines.slice(start, starts[index + 1]).join("\n"),
    isCode: codeStarts.has(start),
  }));
}

function isCodeBlock({ type, content }: Token): boolean {
  if (type === "html_block") return /<pre\b/i.test(content);
  return type === "fence" || type === "code_block";
}
