import { z } from "zod";

const names = z.array(z.string().max(200)).max(100);

export const filters = {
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

export const readRequest = z.strictObject({
  document: z.string().min(1).max(4000).describe("The `document` of a passage or a citation."),
  from_line: z.int().min(1).optional().describe("The first line to return. The first is 1."),
  to_line: z.int().min(1).optional().describe("The last line to return."),
  from_column: z.int().min(1).optional().describe("Only to go on from a `next_column`."),
});

export type ReadRequest = z.input<typeof readRequest>;
