import { z } from "zod";
import type { Citation, Passage } from "../../core/passage.js";
import { MAX_RESULT_CHARACTERS } from "../../core/results.js";
import { lines, notes } from "../results.js";
import type { Explanation } from "./explain.js";

const passage: z.ZodType<Passage> = z.object({
  document: z.string().describe("Pass it to read_document."),
  source: z.string(),
  title: z.string(),
  headings: z.array(z.string()),
  url: z.string(),
  lines,
  text: z.string().describe("Verbatim from the document."),
  context: z
    .string()
    .optional()
    .describe("The header of a continued table, or the fence of continued code."),
  updated_at: z.string(),
  path: z.array(z.string()).optional().describe("Its folders, or its space and parent pages."),
  outdated: z.literal(true).optional().describe("A draft, deprecated or archived page."),
  score: z.number().describe("0 to 1, higher is better."),
});

const citation: z.ZodType<Citation> = z.object({
  n: z.int().describe("The answer refers to it as [n]."),
  document: z.string(),
  title: z.string(),
  url: z.string(),
  lines,
  quote: z.string().describe("Verbatim from a returned passage."),
});

export const searchResult = z.object({ passages: z.array(passage), ...notes });

export const askResult = z.object({
  status: z.enum(["answered", "not_found"]),
  answer: z.string(),
  confidence: z.number().describe("0 to 1: the chance that the best quoted answer is right."),
  citations: z.array(citation),
  possible: z
    .array(citation)
    .optional()
    .describe("With not_found: quotes that may answer. Empty when nothing comes near."),
  passages: z.array(passage),
  ...notes,
});

export type SearchResult = z.output<typeof searchResult> & { explanation?: Explanation };
export type AskResult = z.output<typeof askResult> & { explanation?: Explanation };

/** Further down than this, a document's second passage is worth less than another document's first. */
const HEAD = 3;

/** Drops the least useful passages until the result fits, but never the first `kept`. */
export function capped<Result extends SearchResult>(result: Result, kept = 1): Result {
  const passages = [...result.passages];
  let size = JSON.stringify(result).length;
  if (size <= MAX_RESULT_CHARACTERS) return result;
  const roomForNote = 200;
  while (size > MAX_RESULT_CHARACTERS - roomForNote && passages.length > kept) {
    const names = passages.map(({ document }) => document);
    const repeat = names.findLastIndex(
      (name, at) => at >= Math.max(HEAD, kept) && names.indexOf(name) < at,
    );
    size -= JSON.stringify(passages.splice(repeat, 1)[0]).length + 1;
  }
  if (passages.length === result.passages.length) return result;
  const note =
    `The output was cut to ${passages.length} of ${result.passages.length} passages to stay ` +
    "within about 20,000 characters. Narrow the query or use filters for the rest.";
  const kinds = [...(result.note_kinds ?? []), "assistant"];
  return { ...result, passages, notes: [...result.notes, note], note_kinds: kinds };
}
