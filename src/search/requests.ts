import { z } from "zod";
import { UsageError } from "../core/errors.js";

export const MAX_QUERY_CHARACTERS = 2000;

const wording = z
  .string()
  .trim()
  .min(1, "must not be empty")
  .max(MAX_QUERY_CHARACTERS, `must be at most ${MAX_QUERY_CHARACTERS} characters`);

const names = z.array(z.string().max(200)).max(100);

const filters = {
  sources: names.optional().describe("Only these sources. list_sources gives their names."),
  tags: names.optional().describe("Only documents with at least one of these tags or labels."),
  updated_after: z
    .string()
    .refine(
      (text) => /^\d{4}-\d\d-\d\d/.test(text) && !Number.isNaN(Date.parse(text)),
      "must be a date such as 2026-01-31, or an ISO 8601 time",
    )
    .optional()
    .describe("Only documents edited after this ISO 8601 date or time, such as 2026-01-31."),
};

export const searchRequest = z.strictObject({
  query: wording.describe("A question, some keywords, or an exact identifier or error message."),
  limit: z.int().min(1).max(50).default(8).describe("The most passages to return."),
  ...filters,
});

export const askRequest = z.strictObject({
  question: wording.describe("One whole question that makes sense without the conversation."),
  ...filters,
});

export const readRequest = z.strictObject({
  document: z.string().min(1).max(4000).describe("The `document` of a passage or a citation."),
  from_line: z.int().min(1).optional().describe("The first line to return. The first is 1."),
  to_line: z.int().min(1).optional().describe("The last line to return."),
  from_column: z.int().min(1).optional().describe("Only to go on from a `next_column`."),
});

export type SearchRequest = z.input<typeof searchRequest>;
export type AskRequest = z.input<typeof askRequest>;
export type ReadRequest = z.input<typeof readRequest>;

export function parseRequest<Request>(schema: z.ZodType<Request>, input: unknown): Request {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join(".")}: ${message}` : message,
  );
  throw new UsageError(`${faults.join("; ")}.`);
}
