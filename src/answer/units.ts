import type { StoredPassage } from "../store/scope.js";
import { type Block, blocksOf, covering } from "../text/blocks.js";
import { Lines } from "../text/lines.js";
import { plainText } from "../text/plain-text.js";
import { type Span, sentencesOf, trimSpan } from "../text/sentences.js";

/** The least that can be quoted of a passage: a sentence, a list item, a table row or some code. */
export interface Unit extends Span {
  kind: "sentence" | "item" | "step" | "row" | "code";
  /** As a reader sees it. A row is preceded by its header. */
  plain: string;
  /** The list, table or code that it is part of. */
  block?: Span;
  /** For a row: its table's header, as Markdown. */
  header?: string;
  /** For a sentence that ends in a colon: the list, table or code that follows. */
  introduces?: Span;
}

/** A list item up to this long is quoted whole. */
const WHOLE_ITEM_CHARACTERS = 400;

/** In order. Spans are positions in the passage's text. */
export function unitsOf({ text, context }: StoredPassage["passage"]): Unit[] {
  // A passage can begin inside a list, whose indentation would read as code.
  const indent = /^ */.exec(text)?.[0].length ?? 0;
  const lines = new Lines(text);
  const outdented = lines.all.map((line) => line.replace(new RegExp(`^ {0,${indent}}`), ""));
  const spanOf = ({ from, to }: Pick<Block, "from" | "to">): Span =>
    trimSpan(text, lines.span(from, to));
  const unit = (span: Span, kind: Unit["kind"], more: Partial<Unit> = {}): Unit => ({
    ...span,
    kind,
    plain: plainText(lines.slice(span)),
    ...more,
  });

  const rows = (from: number, to: number, header: string, block: Span): Unit[] =>
    Array.from({ length: Math.max(0, to - from) }, (_, index) => {
      const row = unit(spanOf({ from: from + index, to: from + index + 1 }), "row", {
        header,
        block,
      });
      return { ...row, plain: labelled(plainText(header), row.plain) };
    });

  const cut = (blocks: Block[]): Unit[] =>
    blocks.flatMap((block, index): Unit[] => {
      const span = spanOf(block);
      if (block.kind === "heading") return [];
      if (block.kind === "code") return [unit(span, "code", { block: span })];
      if (block.kind === "table")
        return rows(block.from + 2, block.to, lines.all[block.from] ?? "", span);
      if (context && block.from === 0) return rows(0, block.to, context, span);
      if (block.kind === "list") return block.children.flatMap((item) => cutItem(item, block));
      if (block.kind === "quote") return cut(covering(block, outdented));

      const sentences = sentencesOf(text, span).map((one) => unit(trimSpan(text, one), "sentence"));
      const [last, next] = [sentences.at(-1), blocks[index + 1]];
      if (last && next && /^(list|table|code)$/.test(next.kind) && !/[.!?。]$/.test(last.plain)) {
        last.introduces = spanOf(next);
      }
      return sentences;
    });

  const cutItem = (item: Block, list: Block): Unit[] => {
    const [span, block] = [spanOf(item), spanOf(list)];
    const isShort = span.end - span.start <= WHOLE_ITEM_CHARACTERS;
    const parts = isShort ? [unit(span, "item")] : cut(covering(item, outdented));
    return parts.map((part) =>
      list.ordered ? { ...part, kind: "step", block } : { block, ...part },
    );
  };

  return cut(blocksOf(outdented.join("\n"), outdented)).filter(({ plain }) =>
    /[\p{L}\p{N}]/u.test(plain),
  );
}

/** "Name: timeout; Limit: 900" reads to a model as a sentence does, where a bare row would not. */
function labelled(header: string, row: string): string {
  const cells = (line: string): string[] => line.replace(/^\||\|$/g, "").split("|");
  const names = cells(header);
  return cells(row)
    .map((cell, index) => [names[index]?.trim(), cell.trim()].filter(Boolean).join(": "))
    .join("; ");
}
