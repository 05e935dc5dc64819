import type { ParserState } from "./markdown/parser.js";
import { type Hidden, hiddenIn, shownMarkdown } from "./markdown/shown.js";
import { type Block, blocksOf } from "./markdown/blocks.js";
import { Lines } from "./lines.js";
import { type Rendered, render } from "./markdown/plain-text.js";
import type { Span } from "./sentences.js";

/** A page's source beside what its readers see. Spans are positions in the source. */
export class Page {
  readonly source: Lines;
  /** The same lines, without what is hidden. */
  readonly shownLines: string[];
  readonly blocks: Block[];
  readonly #hidden: readonly Hidden[];
  readonly #state: ParserState = {};

  /** The first `skippedLines` are left out of the blocks. */
  constructor(markdown: string, skippedLines = 0) {
    this.source = new Lines(markdown);
    this.#hidden = hiddenIn(markdown);
    this.shownLines = shownMarkdown(markdown, this.#hidden).split("\n").fill("", 0, skippedLines);
    this.blocks = blocksOf(this.shownLines.join("\n"), this.shownLines, this.#state);
  }

  render(span: Span = { start: 0, end: this.source.text.length }): Rendered {
    const shown = shownMarkdown(this.source.text, this.#hiddenIn(span), [span.start, span.end]);
    return render(shown, this.#state);
  }

  /** What is left of a span between its comments. */
  withoutComments(span: Span): Span[] {
    const parts: Span[] = [];
    let { start } = span;
    for (const comment of this.#hiddenIn(span).filter(({ isTag }) => !isTag)) {
      parts.push({ start, end: comment.start });
      start = comment.end;
    }
    parts.push({ start, end: span.end });
    return parts.filter((part) => this.source.slice(part).trim());
  }

  hasComment(span: Span): boolean {
    return this.#hiddenIn(span).some(({ isTag }) => !isTag);
  }

  #hiddenIn({ start, end }: Span): Hidden[] {
    const hidden = this.#hidden;
    let low = 0;
    for (let high = hidden.length; low < high; ) {
      const middle = (low + high) >> 1;
      if ((hidden[middle] as Hidden).end <= start) low = middle + 1;
      else high = middle;
    }
    let last = low;
    while ((hidden[last]?.start ?? Infinity) < end) last++;
    return hidden.slice(low, last);
  }
}
