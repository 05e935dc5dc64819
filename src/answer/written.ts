import { messageOf } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import type { Note } from "../core/results.js";
import { AnswerWriter, NO_ANSWER, type WriterSettings } from "../models/answer-writer.js";
import { sentencesOf } from "../text/sentences.js";
import { queryTerms } from "../text/terms.js";
import { type Place, piecesIn, textOf } from "./parts.js";
import { supportFor, supportForCode } from "./support.js";

export interface Written {
  text: string;
  /** The words that support it, in the order of their marks. */
  quoted: Place[];
}

/** As in [1] and [1, 2], and in the brackets that some models prefer: 【1】, 【1†L4】. */
const MARK = /[ \t]?[[【［]\^?(\d{1,3}(?:[,，] ?\d{1,3})*)(?:†[^\]】]{0,40})?[\]】］]/g;
const CODE_OR_MARK = new RegExp(`\`[^\`\\n]+\`|${MARK.source}`, "g");
/** Once found, a mark stands between two characters that are no text. */
const FOUND = /\ufdd0([^\ufdd1]*)\ufdd1/g;
const FOUND_AFTER_STOP = /([.!?。！？])((?:\ufdd0[^\ufdd1]*\ufdd1)+)/g;
const FENCED = /(^[ \t]*```.*\n[\s\S]*?\n[ \t]*```.*$)/m;
const MARK_ON_FENCE = /```[^`\n]*$/;
const LIST_MARK = /^\s*(?:[-*+]|\d{1,3}[.)])\s+/;

/** Has a language model answer from the evidence. Undefined, with a note, if nothing is fit to show. */
export async function writeAnswer(
  settings: WriterSettings,
  question: string,
  runs: Place[],
  notes: Note[],
  log: Logger,
): Promise<Written | typeof NO_ANSWER | undefined> {
  const note = (text: string): undefined => void notes.push({ kind: "reader", text });
  const passages = runs.map((run) => {
    const { title, headings, outdated } = piecesIn(run)[0].source.passage;
    const place = [...new Set([title, ...headings])].join(" > ") + (outdated ? " (outdated)" : "");
    return { place, text: [run.context, textOf(run)].filter(Boolean).join("\n") };
  });
  let draft: string;
  try {
    draft = await new AnswerWriter(settings).write(question, passages);
  } catch (error) {
    log.warn({}, `The answer endpoint failed: ${messageOf(error)}`);
    return note("The answer endpoint failed, so the passages are quoted instead.");
  }
  if (draft.startsWith(NO_ANSWER)) return NO_ANSWER;
  const { removed, ...written } = checked(draft, runs);
  if (written.text === "") {
    return note("The written answer had no valid citation, so the passages are quoted instead.");
  }
  if (removed > 0) {
    note(`Sentences without a valid citation were removed from the answer: ${removed}.`);
  }
  return written;
}

/** Keeps the sentences and the code that the runs support, and cites the words that do. */
function checked(draft: string, runs: Place[]): Written & { removed: number } {
  const quoted: Place[] = [];
  let removed = 0;
  const numberOf = (place: Place): number => {
    const isSame = ({ part, start, end }: Place): boolean =>
      part === place.part && start === place.start && end === place.end;
    return quoted.findIndex(isSame) + 1 || quoted.push(place);
  };
  const cite = (support: Place[], write: (marks: string) => string): string => {
    if (support.length > 0) return write(support.map((place) => `[${numberOf(place)}]`).join(""));
    removed++;
    return "";
  };

  const checkSentence = (marked: string): string => {
    const sentence = marked.replace(FOUND, "");
    const claim = sentence.replace(LIST_MARK, "");
    if (queryTerms(claim).length === 0) return "";
    const numbers = [...marked.matchAll(FOUND)].flatMap((mark) => mark[1]?.match(/\d+/g) ?? []);
    const cited = [...new Set(numbers.map(Number))].flatMap((n) => runs[n - 1] ?? []);
    const [, body, end] = /^(.*?)([.!?。！？:：]?\s*)$/s.exec(sentence) ?? [];
    return cite(supportFor(claim, cited), (marks) => `${body} ${marks}${end}`);
  };
  const checkLine = (line: string): string => {
    const marked = withMarksFound(line, runs).replace(FOUND_AFTER_STOP, "$2$1");
    return sentencesOf(marked, { start: 0, end: marked.length })
      .map(({ start, end }) => checkSentence(marked.slice(start, end)))
      .join("")
      .trimEnd();
  };
  const checkCode = (block: string): string => {
    const lines = block
      .split("\n")
      .slice(1, -1)
      .map((line) => line.trim());
    const support = supportForCode(lines.filter(Boolean), runs);
    return cite(support, (marks) => `${block.replace(MARK_ON_FENCE, "```")}\n${marks}`);
  };

  const parts = draft
    .split(FENCED)
    .map((part, index) =>
      index % 2 ? checkCode(part) : part.split("\n").map(checkLine).join("\n"),
    );
  return {
    text: parts
      .join("")
      .replace(/\n{3,}/g, "\n\n")
      .trim(),
    quoted,
    removed,
  };
}

/** The [1] of `sys.argv[1]` is no mark, whether it is set as code or the page has it so. */
function withMarksFound(line: string, runs: Place[]): string {
  return line.replace(CODE_OR_MARK, (match, numbers: string | undefined, at: number) => {
    const name = /[\w.\]]+$/.exec(line.slice(Math.max(0, at - 40), at))?.[0];
    const isIndex =
      name && match[0] === "[" && runs.some((run) => textOf(run).includes(name + match));
    return numbers === undefined || isIndex ? match : `\ufdd0${numbers}\ufdd1`;
  });
}
