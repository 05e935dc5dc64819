import type { Scope, StoredPassage } from "../store/scope.js";
import { Lines } from "../text/lines.js";
import { type Block, blocksOf } from "../text/markdown/blocks.js";
import { outdented } from "../text/markdown/plain-text.js";
import { type Span, trimSpan } from "../text/sentences.js";
import { Citations } from "./citations.js";
import { type Excerpt, labelOf } from "./excerpts.js";
import { isFence } from "./units.js";

/** A stretch of one passage that goes into the answer. */
export interface Part extends Span {
  source: StoredPassage;
  /** Shown above rows that are quoted without the top of their table. */
  header?: string;
}

/** A longer procedure, list or piece of code is given only in part. */
const MOST_BLOCK_CHARACTERS = 2500;

/** The answer in the pages' own words. Each excerpt stands under its page and heading. */
export function quotedAnswer(parts: Part[]): { text: string; citations: Citations } {
  const citations = new Citations();
  const sections = inReadingOrder(parts).flatMap((part, index, all) => {
    const { passage } = part.source;
    const before = all[index - 1];
    const isNewSection = !before || sectionOf(before) !== sectionOf(part);
    const label = labelOf(passage, before?.source.passage.document !== passage.document);
    return [...(isNewSection ? [label] : []), rendered(part, citations.add(part.source, part))];
  });
  return { text: sections.join("\n\n"), citations };
}

/**
 * The excerpts, and the rest of what the first one begins: all the steps of a procedure, and what an
 * introduction introduces, from whichever passage.
 */
export async function completed(
  scope: Scope,
  excerpts: Excerpt[],
  wantsSteps: boolean,
): Promise<Part[]> {
  const parts = await Promise.all(
    excerpts.map(async (excerpt, index) => {
      const { source, start, end, quotes } = excerpt;
      const own: Part = { source, start, end, header: quotes[0]?.header };
      const last = quotes.at(-1);
      const isIntroduction = last?.kind !== "code" && /[:：]$/.test(last?.plain ?? "");
      const isIndented = /^[ \t]/.test(source.passage.text);
      const hasSteps = isIndented || quotes.some(({ kind }) => kind === "step");
      const needsSteps = wantsSteps && index === 0 && hasSteps;
      if (!isIntroduction && !needsSteps) return [own];
      return [own, ...(await restOf(scope, own, needsSteps, isIntroduction))];
    }),
  );
  return parts.flat();
}

async function restOf(
  scope: Scope,
  part: Part,
  needsSteps: boolean,
  isIntroduction: boolean,
): Promise<Part[]> {
  const { document, text, lines } = part.source.passage;
  const [stored, passages] = await Promise.all([
    scope.document(document),
    scope.passagesOf(document),
  ]);
  const page = new Lines(stored?.markdown ?? "");
  const outline = blocksOf([...page.all].fill("", 0, stored?.frontMatterLines ?? 0));
  // Counted from 0, as blocks are.
  const [first, last] = new Lines(text).numbers(part).map((line) => lines[0] + line - 2) as [
    number,
    number,
  ];
  const procedures = outline.filter(
    ({ ordered, from, to }) => needsSteps && ordered && from <= last && first < to,
  );
  const next = isIntroduction ? blockAfter(outline, last) : undefined;
  const blocks = [...procedures, ...(next && next.kind !== "heading" ? [next] : [])];
  return blocks.flatMap((block) => {
    const found = passages.flatMap((one) =>
      partOf(one.id === part.source.id ? part.source : one, block),
    );
    const { start, end } = page.span(block.from, block.to);
    if (end - start <= MOST_BLOCK_CHARACTERS) return found;
    return block === next
      ? found.slice(0, 1)
      : found.filter(({ source }) => source === part.source);
  });
}

/** The first block that starts after the line, at any depth. */
function blockAfter(blocks: Block[], line: number): Block | undefined {
  for (const block of blocks) {
    const found = block.from > line ? block : block.to > line && blockAfter(block.children, line);
    if (found) return found;
  }
  return undefined;
}

function partOf(source: StoredPassage, { from, to }: Block): Part[] {
  const { text, lines } = source.passage;
  const [first, last] = lines;
  if (last <= from || first > to) return [];
  const span = new Lines(text).span(Math.max(0, from + 1 - first), to + 1 - first);
  return [{ source, ...trimSpan(text, span) }];
}

/** Pages and their sections in the order of their best part, and each section from its top. */
function inReadingOrder(parts: Part[]): Part[] {
  const documents = parts.map(({ source }) => source.passage.document);
  const place = ({ source: { passage } }: Part): number => documents.indexOf(passage.document);
  const sections = parts.map(sectionOf);
  const sorted = parts.toSorted(
    (a, b) =>
      place(a) - place(b) ||
      sections.indexOf(sectionOf(a)) - sections.indexOf(sectionOf(b)) ||
      a.source.passage.lines[0] - b.source.passage.lines[0] ||
      Number(a.source.id - b.source.id) ||
      a.start - b.start,
  );
  const joined: Part[] = [];
  for (const part of sorted) {
    const last = joined.at(-1);
    const gap = last && part.source.passage.text.slice(last.end, part.start);
    if (last?.source.id === part.source.id && !gap?.trim()) last.end = Math.max(last.end, part.end);
    else joined.push({ ...part });
  }
  return joined;
}

function sectionOf({ source: { passage } }: Part): string {
  return JSON.stringify([passage.document, passage.headings]);
}

function rendered(part: Part, n: number): string {
  const { text, context } = part.source.passage;
  const fence = part.start === 0 && isFence(context) ? `${context}\n` : "";
  const body = closed(fence + outdented(text.slice(part.start, part.end)));
  // A page's own footnote marks would pass for citations.
  const shown = body
    .trim()
    .replace(/(`+)[\s\S]*?\1|(?<![\w\]])\[(\d+)\](?![(:])/g, (match, _, note) =>
      note ? `(${note})` : match,
    );
  const { header = part.start === 0 && !fence ? context : undefined } = part;
  const columns = header?.replace(/^\s*\||\|\s*$/g, "").split(/(?<!\\)\|/).length ?? 0;
  const top = header ? `${header}\n|${" --- |".repeat(columns)}\n` : "";
  const endsInBlock = Boolean(header) || /(```|~~~|\|)\s*$/.test(shown);
  return `${top}${shown}${endsInBlock ? "\n\n" : " "}[${n}]`;
}

/** A passage can end in the middle of a code block. */
function closed(markdown: string): string {
  const fences = markdown.match(/^[ \t]*(?:```+|~~~+)(?=[^`\n]*$)/gm) ?? [];
  return fences.length % 2 === 1 ? `${markdown}\n${fences.at(-1)}` : markdown;
}
