import type { Span } from "./sentences.js";

/** A text by lines, to go between line numbers and character positions. */
export class Lines {
  readonly text: string;
  readonly all: string[];
  readonly #starts: number[] = [];

  constructor(text: string) {
    this.text = text;
    this.all = text.split("\n");
    let start = 0;
    for (const line of this.all) {
      this.#starts.push(start);
      start += line.length + 1;
    }
  }

  /** Lines `from` up to but not including `to`, counted from 0. */
  span(from: number, to: number): Span {
    const { length } = this.text;
    return { start: this.#starts[from] ?? length, end: this.#starts[to] ?? length };
  }

  slice({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  /** The first and last line of a span, counted from 1. */
  numbers({ start, end }: Span): [number, number] {
    return [this.#numberAt(start), this.#numberAt(end - 1)];
  }

  #numberAt(position: number): number {
    let low = 0;
    let high = this.#starts.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#starts[middle] as number) <= position) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** For a name or a question among lines of ours, so that it cannot forge another. */
export function oneLine(text: string): string {
  return text.replace(/[\n\r\v\f\u0085\u2028\u2029]+/g, " ");
}
