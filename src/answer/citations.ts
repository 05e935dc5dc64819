import type { Citation } from "../core/passage.js";
import type { StoredPassage } from "../store/scope.js";
import { Lines } from "../text/lines.js";
import type { Span } from "../text/sentences.js";

/** Numbers quotes in the order of first use. A quote is always cut from its passage, never written. */
export class Citations {
  readonly list: Citation[] = [];
  /** The passages that are quoted. */
  readonly sources = new Set<StoredPassage>();

  add(source: StoredPassage, span: Span): number {
    const {
      document,
      title,
      url,
      text,
      lines: [first],
    } = source.passage;
    const [from, to] = new Lines(text).numbers(span);
    const lines: [number, number] = [first + from - 1, first + to - 1];
    const quote = text.slice(span.start, span.end);
    const same = this.list.find(
      (one) => one.document === document && one.lines[0] === lines[0] && one.quote === quote,
    );
    if (same) return same.n;
    this.sources.add(source);
    return this.list.push({ n: this.list.length + 1, document, title, url, lines, quote });
  }
}
