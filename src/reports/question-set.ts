import { z } from "zod";
import { messageOf, UsageError } from "../core/errors.js";
import { parseRequest } from "../core/requests.js";

const questionRow = z.object({
  id: z.union([z.string(), z.number().transform(String)]).optional(),
  question: z.string().trim().min(1),
  /** Document names, or their ids without the source. Empty for an unanswerable question. */
  relevant: z.array(z.string()),
  /** Verbatim spans, any one of which is the fact. With none, citing a relevant page is enough. */
  evidence: z.array(z.string()).default([]),
  /** For an answer that needs several facts: such spans for each. */
  facts: z.array(z.array(z.string()).min(1)).optional(),
  /** The searches that an assistant would add. */
  queries: z.array(z.string().trim().min(1)).max(4).optional(),
});

export type Question = z.output<typeof questionRow>;

export function parseQuestions(file: string, text: string): Question[] {
  const questions = text.split("\n").flatMap((line, index) => {
    try {
      return line.trim() ? [parseRequest(questionRow, JSON.parse(line))] : [];
    } catch (error) {
      throw new UsageError(
        `${file}, line ${index + 1}: ${messageOf(error)} ` +
          'Write one {"question": "…", "relevant": ["path.md"]} a line.',
      );
    }
  });
  if (questions.length === 0) throw new UsageError(`${file} has no questions.`);
  return questions;
}

/** Each fact that the answer needs, as its alternatives. */
export function factsOf({ facts, evidence }: Question): string[][] {
  return facts ?? (evidence.length > 0 ? [evidence] : []);
}
