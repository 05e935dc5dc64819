import { z } from "zod";

const names = z.array(z.string().max(200)).max(100);
const documentName = z.string().min(1).max(4000);
const question = z.string().trim().min(1, "must not be empty").max(4000);

/** `Date.parse` takes the 30th of February for a day in March. */
function isDate(text: string): boolean {
  const day = /^\d{4}-\d\d-\d\d(?!\d)/.exec(text)?.[0];
  return z.iso.date().safeParse(day).success && !Number.isNaN(Date.parse(text));
}

export const filters = {
  sources: names.optional().describe("Only these sources. list_sources gives their names."),
  under: documentName
    .optional()
    .describe("Only this folder, such as handbook:ops/, or the pages below this document."),
  tags: names.optional().describe("Only documents with at least one of these tags or labels."),
  updated_after: z
    .string()
    .refine(isDate, "must be a date that exists, such as 2026-01-31, or an ISO 8601 time")
    .optional()
    .describe("Only documents edited after this ISO 8601 date or time, such as 2026-01-31."),
};

export const pageRequest = z.strictObject({
  document: documentName.describe("A `document`, URL, path or title, with or without an #anchor."),
  relative_to: documentName.optional().describe("For a link: the document that it is written in."),
});

export const readRequest = pageRequest.extend({
  section: z.string().trim().min(1).max(1000).optional().describe("A heading, or its anchor."),
  from_line: z.int().min(1).optional().describe("The first line to return. The first is 1."),
  to_line: z.int().min(1).optional().describe("The last line to return."),
  from_column: z.int().min(1).optional().describe("Only to go on from a `next_column`."),
});

export const listRequest = z.strictObject({
  ...filters,
  title: z.string().max(200).optional().describe("Only titles that contain all of these words."),
  children: z
    .boolean()
    .optional()
    .describe("Only the documents and folders directly under `under`, or at each source's top."),
  sort: z.enum(["title", "updated"]).default("title").describe("updated puts the newest first."),
  limit: z.int().min(1).max(200).default(50).describe("The most documents to return."),
  cursor: z.string().max(20_000).optional().describe("The next_cursor of the last call."),
});

export const feedbackRequest = z.strictObject({
  question,
  helpful: z.boolean(),
  documents: z.array(documentName).max(20).default([]),
});

export const dismissRequest = z.strictObject({ question });

export type ReadRequest = z.input<typeof readRequest>;
export type ListRequest = z.input<typeof listRequest>;
export type FeedbackRequest = z.input<typeof feedbackRequest>;
