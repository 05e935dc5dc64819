import { z } from "zod";
import type { Citation, Passage } from "../../core/passage.js";
import { lines, notes } from "../results.js";
import type { Explanation } from "./explain.js";

const passage: z.ZodType<Passage> = z.object({
  document: z.string(),
  source: z.string(),
  title: z.string(),
  headings: z.array(z.string()),
  url: z.string(),
  lines,
  text: z.string(),
  context: z.string().optional().describe("The table header or code fence above it."),
  continues: z.literal(true).optional(),
  updated_at: z.string(),
  path: z.array(z.string()).optional(),
  outdated: z.literal(true).optional(),
  score: z.number(),
});

const citation: z.ZodType<Citation> = z.object({
  n: z.int(),
  document: z.string(),
  title: z.string(),
  url: z.string(),
  lines,
  quote: z.string(),
});

export const searchResult = z.object({ passages: z.array(passage), ...notes });

export const askResult = z.object({
  status: z.enum(["answered", "not_found"]),
  answer: z.string(),
  origin: z.enum(["pinned", "written"]).optional(),
  confidence: z.number().describe("The chance that `answer` is right."),
  citations: z.array(citation),
  possible: z.array(citation).optional(),
  passages: z.array(passage),
  ...notes,
});

export type SearchResult = z.output<typeof searchResult> & { explanation?: Explanation };
export type AskResult = z.output<typeof askResult> & { explanation?: Explanation };
