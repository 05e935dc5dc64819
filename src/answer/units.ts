import type { StoredPassage } from "../store/scope.js";
import { Lines } from "../text/lines.js";
import { type Block, blocksOf, covering } from "../text/markdown/blocks.js";
import { outdented, plainText } from "../text/markdown/plain-text.js";
import { type Span, sentencesOf, trimSpan } from "../text/sentences.js";

/** The least that can be quoted of a passage: a sentence, a list item, a table row or some code. */
export interface Unit extends Span {
  kind: "sentence" | "item" | "step" | "row" | "code";
  /** As a reader sees it. A row is preceded by its header. */
  plain: string;
  /** The paragraph, list, table or code at the top level of the passage that it is part of. */
  block: Span;
  /** For a row: its table's header, as Markdown. */
  header?: string;
  /** The list, table or code that it leads into. */
  introduces?: Span;
}

/** A list item up to this long is quoted whole. */
const WHOLE_ITEM_CHARACTERS = 400;
const FENCE = /^[\s>]*(```|~~~)/;

export function isFence(context: string | undefined): context is string {
  return FENCE.test(context ?? "");
}

/** In order. Spans are positions in the passage's text. */
export function unitsOf({ passage, isFrontMatter }: StoredPassage): Unit[] {
  const { text, context } = passage;
  const lines = new Lines(text);
  const shown = outdented(text).split("\n");
  const spanOf = ({ from, to }: Pick<Block, "from" | "to">): Span =>
    trimSpan(text, lines.span(from, to));
  const unit = (span: Span, kind: Unit["kind"], block: Span): Unit => {
    const source = lines.slice(span);
    return { ...span, kind, block, plain: kind === "code" ? source : plainText(source) };
  };

  const rows = (from: number, to: number, header: string, block: Span): Unit[] =>
    Array.from({ length: Math.max(0, to - from) }, (_, index) => {
      const row = unit(spanOf({ from: from + index, to: from + index + 1 }), "row", block);
      return { ...row, header, plain: labelled(plainText(header), row.plain) };
    });

  const cut = (blocks: Block[], outer?: Span): Unit[] =>
    blocks.flatMap((block, index): Unit[] => {
      const span = spanOf(block);
      const top = outer ?? span;
      if (block.kind === "heading") return [];
      if (block.kind === "code") return [unit(span, "code", top)];
      if (block.kind === "table")
        return rows(block.from + 2, block.to, lines.all[block.from] ?? "", top);
      if (context && !isFence(context) && block.from === 0) return rows(0, block.to, context, top);
      if (block.kind === "list") return block.children.flatMap((item) => cutItem(item, block, top));
      if (block.kind === "quote") return cut(covering(block, shown), top);

      const sentences = sentencesOf(text, span).map((one) =>
        unit(trimSpan(text, one), "sentence", top),
      );
      const [last, next] = [sentences.at(-1), blocks[index + 1]];
      if (last && next && leadsInto(last.plain, next)) last.introduces = spanOf(next);
      return sentences;
    });

  const cutItem = (item: Block, list: Block, top: Span): Unit[] => {
    const span = spanOf(item);
    const isShort = span.end - span.start <= WHOLE_ITEM_CHARACTERS;
    const parts = isShort ? [unit(span, "item", top)] : cut(covering(item, shown), top);
    return list.ordered ? parts.map((part) => ({ ...part, kind: "step" })) : parts;
  };

  const whole = { start: 0, end: text.length };
  if (isFrontMatter) return fieldsOf(shown).map((field) => unit(spanOf(field), "item", whole));

  // A passage can begin in the middle of a code block.
  const closing = shown.findIndex((line) => FENCE.test(line));
  const codeLines = isFence(context) ? closing + 1 || shown.length : 0;
  const code = spanOf({ from: 0, to: codeLines });
  shown.fill("", 0, codeLines);
  const units = [...(codeLines > 0 ? [unit(code, "code", code)] : []), ...cut(blocksOf(shown))];
  return units.filter(({ plain }) => /[\p{L}\p{N}]/u.test(plain));
}

function leadsInto(sentence: string, { kind }: Block): boolean {
  if (/[:：]$/.test(sentence)) return kind !== "heading";
  return kind === "code" || (/^(list|table)$/.test(kind) && !/[.!?。]$/.test(sentence));
}

/** Each key of front matter, with the lines of its value. */
function fieldsOf(lines: string[]): Pick<Block, "from" | "to">[] {
  const starts = lines.flatMap((line, at) => (at === 0 || /^[^\s\]-]/.test(line) ? at : []));
  return starts.map((from, index) => ({ from, to: starts[index + 1] ?? lines.length }));
}

/** "Name: timeout; Limit: 900" reads to a model as a sentence does, where a bare row would not. */
function labelled(header: string, row: string): string {
  const cells = (line: string): string[] => line.replace(/^\||\|$/g, "").split("|");
  const names = cells(header);
  return cells(row)
    .map((cell, index) => [names[index]?.trim(), cell.trim()].filter(Boolean).join(": "))
    .join("; ");
}
