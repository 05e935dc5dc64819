import { Lines } from "./lines.js";
import { type Block, blocksOf, covering } from "./markdown/blocks.js";
import { type ParserState, parsedPage } from "./markdown/parser.js";
import { compact, plainText, render } from "./markdown/plain-text.js";
import { cutAfter, type Span, sentencesOf, trimSpan } from "./sentences.js";

/** Part of the recipe: raise it when the same Markdown would give other passages or terms. */
export const CHUNKER_VERSION = 6;

/** A passage's size, where the model allows it. Larger ones blur their vectors and rerank slowly. */
const TARGET_TOKENS = 200;
/** Link targets and HTML cost no tokens, but a passage still has to fit in a tool's result. */
const MAX_CHARACTERS = 4000;
const SPECIAL_TOKENS = 4;
const FENCE = /^[ \t>]*(?:```+|~~~+)/gm;

export interface Chunk {
  headings: string[];
  /** Counted from 1, both included. */
  lines: [number, number];
  /** The line whose anchor the passage links to: its innermost heading, if it opens with some. */
  anchorLine: number;
  text: string;
  /** The header of a table, or the opening fence of code, that began in an earlier passage. */
  context?: string;
  /** What models and the keyword index read: title, headings, table header and plain text. */
  indexed: string;
  /** The targets of its links. */
  links: string[];
  isFrontMatter?: true;
  /** Its section goes on after it, perhaps with a subsection. */
  continues?: true;
}

export interface TokenBudget {
  /** The most that the model reads. */
  maxTokens: number;
  count(text: string): number;
}

/** A stretch of text that is not cut further. */
interface Piece extends Span {
  tokens: number;
  /** As a reader sees it. */
  text: string;
  links: string[];
  /** Belongs with what follows, as an introduction does. */
  leads?: boolean;
  header?: { text: string; tokens: number };
  /** Set on the later pieces of a code block. */
  fence?: string;
}

interface Section {
  headings: string[];
  /** Its own heading, after any that have no text between them and it. */
  opening: Block[];
  body: Block[];
  hasSubsections?: boolean;
}

/** Cuts a document into passages along its structure. Each is a verbatim piece of `markdown`. */
export function chunk(
  title: string,
  markdown: string,
  budget: TokenBudget,
  frontMatterLines = 0,
): Chunk[] {
  const lines = new Lines(markdown);
  const body = [...lines.all].fill("", 0, frontMatterLines);
  const { state } = parsedPage(body.join("\n"));
  const cut = (section: Section): Chunk[] =>
    new SectionCutter(title, section, lines, state, budget).chunks();
  const frontMatter = fieldsOf(lines.all.slice(0, frontMatterLines))
    .flatMap((block) => cut({ headings: [], opening: [], body: [block] }))
    .map((passage): Chunk => ({ ...passage, isFrontMatter: true }));
  return [...frontMatter, ...sectionsOf(blocksOf(body)).flatMap(cut)];
}

/** Each run of lines by itself, since the blank lines between them stand for fields that are left out. */
function fieldsOf(lines: string[]): Block[] {
  const blocks: Block[] = [];
  for (const [from, line] of lines.entries()) {
    if (!line.trim()) continue;
    const last = blocks.at(-1);
    if (last?.to === from) last.to++;
    else blocks.push({ kind: "other", from, to: from + 1, children: [] });
  }
  return blocks;
}

function sectionsOf(blocks: Block[]): Section[] {
  const sections: Section[] = [];
  let path: NonNullable<Block["heading"]>[] = [];
  for (const block of blocks) {
    const last = sections.at(-1);
    const { heading } = block;
    if (!heading) {
      if (last) last.body.push(block);
      else sections.push({ headings: [], opening: [], body: [block] });
      continue;
    }
    const deeper = heading.level > (path.at(-1)?.level ?? 0);
    if (last && deeper && path.length > 0) last.hasSubsections = true;
    const opening = last?.body.length === 0 && deeper ? (sections.pop() as Section).opening : [];
    path = [...path.filter(({ level }) => level < heading.level), heading];
    const headings = path.map(({ text }) => text).filter(Boolean);
    sections.push({ headings, opening: [...opening, block], body: [] });
  }
  return sections;
}

class SectionCutter {
  readonly #section: Section;
  readonly #state: ParserState;
  readonly #lines: Lines;
  readonly #budget: TokenBudget;
  readonly #path: string;
  /** Whether the path had to be shortened, so that the headings must be read as text too. */
  readonly #pathCut: boolean;
  /** Tokens for the text: the most that fit, and the number to aim at. */
  readonly #room: number;
  readonly #target: number;

  constructor(
    title: string,
    section: Section,
    lines: Lines,
    state: ParserState,
    budget: TokenBudget,
  ) {
    this.#section = section;
    this.#lines = lines;
    this.#state = state;
    this.#budget = budget;
    const path = [...new Set([title, ...section.headings])].join(" > ");
    this.#path = this.#shortened(path);
    this.#pathCut = this.#path !== path;
    this.#room = budget.maxTokens - SPECIAL_TOKENS - budget.count(this.#path);
    this.#target = Math.min(this.#room, TARGET_TOKENS);
  }

  chunks(): Chunk[] {
    const { opening, body } = this.#section;
    const headings = opening.flatMap((block) => {
      const span = this.#lines.span(block.from, block.to);
      const inPath = !this.#pathCut && span.end - span.start < MAX_CHARACTERS / 4;
      const pieces = inPath
        ? [{ ...span, tokens: 0, text: "", links: [] }]
        : this.#cutText(span, this.#target);
      return pieces.map((piece) => ({ ...piece, leads: true }));
    });
    const groups = this.#pack([...headings, ...this.#cutBlocks(body)]);
    const chunks = groups.flatMap((group) => this.#toChunks(group));
    for (const one of this.#section.hasSubsections ? chunks : chunks.slice(0, -1)) {
      one.continues = true;
    }
    return chunks;
  }

  /** At most a quarter of what the model reads. */
  #shortened(text: string): string {
    const limit = this.#budget.maxTokens / 4;
    let kept = text.slice(0, MAX_CHARACTERS / 4);
    while (this.#budget.count(kept) > limit) kept = kept.slice(0, kept.length * 0.85);
    return kept.toWellFormed();
  }

  /** Undefined if it has to be cut, whatever its tokens. */
  #measure(span: Span, isCode: boolean): Piece | undefined {
    if (span.end - span.start > MAX_CHARACTERS) return undefined;
    const { text, links } = isCode
      ? { text: compact(this.#lines.slice(span).replace(FENCE, "")), links: [] }
      : render(this.#lines.slice(span), this.#state);
    return { start: span.start, end: span.end, text, links, tokens: this.#budget.count(text) };
  }

  #cutBlocks(blocks: Block[]): Piece[] {
    return blocks.flatMap((block, index) => {
      const next = blocks[index + 1]?.kind;
      const introduces = next === "table" || next === "list" || next === "code";
      const pieces = this.#cutBlock(block);
      const last = pieces.at(-1);
      if (last && block.kind === "paragraph" && introduces) last.leads = true;
      return pieces;
    });
  }

  #cutBlock(block: Block): Piece[] {
    const span = this.#lines.span(block.from, block.to);
    if (block.kind === "table") return this.#cutTable(block);
    if (block.kind === "code") {
      const pieces = this.#cutText(span, this.#target, 1, true);
      return pieces.map((piece, index) => (index > 0 ? { ...piece, fence: block.fence } : piece));
    }
    const whole = this.#measure(span, false);
    if (whole && whole.tokens <= this.#target) return [whole];
    if (block.children.length > 0) return this.#cutBlocks(covering(block, this.#lines.all));
    return this.#cutText(span, this.#target, block.kind === "paragraph" ? 0 : 1);
  }

  /** Always by rows, so that a table can start beside its introduction. */
  #cutTable({ from, to }: Block): Piece[] {
    const text = (this.#lines.all[from] ?? "").trim().slice(0, MAX_CHARACTERS / 4);
    const header = { text, tokens: this.#budget.count(this.#shortened(plainText(text))) };
    const head = this.#cutText(this.#lines.span(from, from + 2), this.#target, 1);
    const pieces: Piece[] = head.map((piece) => ({ ...piece, leads: true }));
    for (let row = from + 2; row < to; row++) {
      const limit = Math.min(this.#target, this.#room - header.tokens);
      for (const piece of this.#cutText(this.#lines.span(row, row + 1), limit)) {
        pieces.push({ ...piece, header });
      }
    }
    return pieces;
  }

  /** By sentences, then lines, then words, and at last in the middle of a word. */
  #cutText(span: Span, limit: number, stage = 0, isCode = false): Piece[] {
    const whole = this.#measure(span, isCode);
    if (whole && (whole.tokens <= limit || span.end - span.start <= 2)) return [whole];
    const { text } = this.#lines;
    const stages = [
      () => sentencesOf(text, span),
      () => cutAfter(text, span, /\n/g),
      () => cutAfter(text, span, /[\s，、,]+/g),
    ];
    const parts = stages[stage]?.() ?? halves(text, span);
    return parts.flatMap((part) => this.#cutText(part, limit, stage + 1, isCode));
  }

  #pack(pieces: Piece[]): Piece[][] {
    // Passages of even size, so that a section does not end in a scrap.
    const total = sum(pieces);
    const even = total / Math.max(1, Math.ceil(total / this.#target));
    const groups: Piece[][] = [];
    let group: Piece[] = [];
    let tokens = 0;
    let onlyLeads = true;
    for (const piece of pieces) {
      const first = group[0];
      if (first) {
        const full = tokens >= even || tokens + piece.tokens > this.#target * 1.15;
        if (!this.#fits(first, tokens, piece) || (full && !onlyLeads)) {
          const carried = group.splice(this.#carryFrom(group, piece));
          groups.push(group);
          group = carried;
          tokens = sum(carried);
          onlyLeads = true;
        }
      }
      if (group.length === 0) tokens = piece.header?.tokens ?? 0;
      group.push(piece);
      tokens += piece.tokens;
      onlyLeads &&= Boolean(piece.leads);
    }
    return [...groups, group];
  }

  #fits(first: Piece, tokens: number, next: Piece): boolean {
    return tokens + next.tokens <= this.#room && next.end - first.start <= MAX_CHARACTERS;
  }

  /** Where the pieces start that introduce `next` and can move along with it. */
  #carryFrom(group: Piece[], next: Piece): number {
    let from = group.length;
    while (from > 1) {
      const candidate = group[from - 1] as Piece;
      if (!candidate.leads || !this.#fits(candidate, sum(group.slice(from - 1)), next)) break;
      from--;
    }
    return from;
  }

  #toChunks(group: Piece[]): Chunk[] {
    const [first] = group;
    const last = group.at(-1);
    if (!first || !last) return [];
    const span = trimSpan(this.#lines.text, { start: first.start, end: last.end });
    if (span.end === span.start) return [];

    const body = group
      .map(({ text }) => text)
      .filter(Boolean)
      .join("\n");
    // Nothing is shown of link definitions.
    const { headings, opening } = this.#section;
    const isHeading = first.start < this.#lines.span(0, opening.at(-1)?.to ?? 0).end;
    if (!body && !(isHeading && this.#section.body.length === 0)) return [];

    const context = first.header?.text ?? first.fence;
    const header = first.header && this.#shortened(plainText(first.header.text));
    const indexed = [this.#path, header, body].filter(Boolean).join("\n");
    // Joined text can count for more than its pieces, as when a cut falls inside a link.
    if (group.length > 1 && this.#budget.count(indexed) > this.#budget.maxTokens - SPECIAL_TOKENS) {
      const middle = group.length >> 1;
      return [group.slice(0, middle), group.slice(middle)].flatMap((half) => this.#toChunks(half));
    }
    const lines = this.#lines.numbers(span);
    const anchorLine = Math.max(lines[0], (opening.at(-1)?.from ?? 0) + 1);
    const links = group.flatMap((piece) => piece.links);
    return [
      { headings, lines, anchorLine, text: this.#lines.slice(span), context, indexed, links },
    ];
  }
}

function sum(pieces: Piece[]): number {
  return pieces.reduce((total, piece) => total + piece.tokens, 0);
}

function halves(text: string, { start, end }: Span): Span[] {
  let middle = (start + end) >> 1;
  if ((text.codePointAt(middle - 1) ?? 0) > 0xffff) middle++;
  return [
    { start, end: middle },
    { start: middle, end },
  ];
}
