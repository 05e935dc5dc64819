import { z } from "zod";

// Not a tuple, whose JSON Schema differs between the drafts that clients validate with.
export const lines = z
  .array(z.int())
  .length(2)
  .describe("The first and last line, counted from 1.") as unknown as z.ZodType<[number, number]>;

export const notes = {
  notes: z.array(z.string()).describe("What the caller should know about this result."),
  note_kinds: z
    .array(z.enum(["reader", "assistant", "operator"]))
    .optional()
    .describe("Whom each note concerns."),
};

export const readResult = z.object({
  document: z.string(),
  title: z.string(),
  url: z.string(),
  text: z.string(),
  lines,
  next_line: z.int().nullable().describe("The from_line to go on with. Null at the end."),
  next_column: z.int().optional().describe("The from_column to go on with, in a very long line."),
  ...notes,
});

export const sourcesResult = z.object({
  sources: z.array(
    z.object({
      name: z.string(),
      type: z.string(),
      documents: z.int().describe("How many the caller may read."),
      synced_at: z.string().nullable().describe("Null before its first sync has ended."),
    }),
  ),
  ...notes,
});

export type ReadResult = z.output<typeof readResult>;
export type SourcesResult = z.output<typeof sourcesResult>;
