import type { StoredPassage } from "../store/scope.js";
import { sentencesOf } from "../text/sentences.js";
import { queryTerms, termsOf } from "../text/terms.js";
import { Citations } from "./citations.js";
import { unitsOf } from "./units.js";

export interface CheckedAnswer {
  text: string;
  citations: Citations;
  /** Sentences that had no valid citation. */
  removed: number;
}

const MARK = /[ \t]?\[(\d{1,3}(?:, ?\d{1,3})*)\]/g;
const MARKS_AFTER_STOP = /([.!?。！？])((?:[ \t]?\[\d{1,3}(?:, ?\d{1,3})*\])+)/g;
const FENCED = /(^[ \t]*```.*\n[\s\S]*?\n[ \t]*```.*$)/m;
const MARK_ON_FENCE = /```[^`\n]*$/;
const LIST_MARK = /^\s*(?:[-*+]|\d{1,3}[.)])\s+/;
/** The share of a sentence's terms that a passage must hold to count as its source. */
const SUPPORT = 0.4;

/**
 * Keeps the sentences that a cited passage supports: it must exist, share the sentence's words, and
 * hold its numbers and links. Code must be verbatim. This catches invention, not every misreading.
 */
export function checkAnswer(draft: string, passages: StoredPassage[]): CheckedAnswer {
  const citations = new Citations();
  let removed = 0;
  const drop = (): string => {
    removed++;
    return "";
  };

  const checkSentence = (sentence: string): string => {
    const claim = sentence.replace(MARK, "").replace(LIST_MARK, "");
    const terms = queryTerms(claim);
    if (terms.length === 0) return "";
    const numbers = [...sentence.matchAll(MARK)].flatMap((mark) => (mark[1] ?? "").split(","));
    const cited = [...new Set(numbers.map(Number))].flatMap((n) => passages[n - 1] ?? []);
    const sources = cited.filter((one) => share(terms, one.terms.split(" ")) >= SUPPORT);
    const known = sources.flatMap((one) => one.terms.split(" "));
    const isInvented =
      share(
        terms.filter((term) => /\d/.test(term)),
        known,
      ) < 1 || claim.match(/https?:\/\/[^\s)>]*[\w/]/g)?.some((url) => !quotes(sources, url));
    if (sources.length === 0 || isInvented) return drop();
    const marks = sources.map((one) => `[${citations.add(one, bestUnit(one, terms))}]`).join("");
    const [, body, end] = /^(.*?)([.!?。！？:：]?\s*)$/s.exec(sentence.replace(MARK, "")) ?? [];
    return `${body} ${marks}${end}`;
  };

  const checkCode = (block: string): string => {
    const code = block
      .split("\n")
      .slice(1, -1)
      .map((line) => line.trim())
      .filter(Boolean);
    const source = passages.find((one) => code.every((line) => quotes([one], line)));
    if (!source) return drop();
    const n = citations.add(source, bestUnit(source, termsOf(code.join(" "))));
    return `${block.replace(MARK_ON_FENCE, "```")}\n[${n}]`;
  };

  const checkLine = (line: string): string =>
    sentencesOf(line, { start: 0, end: line.length })
      .map(({ start, end }) => checkSentence(line.slice(start, end)))
      .join("")
      .trimEnd();

  const parts = draft
    .split(FENCED)
    .map((part, index) =>
      index % 2
        ? checkCode(part)
        : part.replace(MARKS_AFTER_STOP, "$2$1").split("\n").map(checkLine).join("\n"),
    );
  return {
    text: parts
      .join("")
      .replace(/\n{3,}/g, "\n\n")
      .trim(),
    citations,
    removed,
  };
}

function share(terms: string[], known: string[]): number {
  return terms.length === 0
    ? 1
    : terms.filter((term) => known.includes(term)).length / terms.length;
}

function quotes(passages: StoredPassage[], text: string): boolean {
  return passages.some(
    ({ passage, indexed }) => passage.text.includes(text) || indexed.includes(text),
  );
}

function bestUnit(source: StoredPassage, terms: string[]): { start: number; end: number } {
  const [best] = unitsOf(source)
    .map((unit) => ({ unit, held: share(terms, termsOf(unit.plain)) }))
    .sort((a, b) => b.held - a.held);
  return best?.unit ?? { start: 0, end: source.passage.text.length };
}
