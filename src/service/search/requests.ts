import { z } from "zod";
import { filters, maxCharacters } from "../requests.js";

export const MAX_QUERY_CHARACTERS = 2000;

const wording = z
  .string()
  .trim()
  .min(1, "must not be empty")
  .max(MAX_QUERY_CHARACTERS, `must be at most ${MAX_QUERY_CHARACTERS} characters`);

export const USUAL_LIMIT = 8;

const queries = z
  .array(wording)
  .max(4)
  .optional()
  .describe("Up to 4 more searches: each side of a comparison, or other wordings.");

export const searchRequest = z.strictObject({
  query: wording,
  queries,
  limit: z.int().min(1).max(50).optional().describe(`The most passages. Default ${USUAL_LIMIT}.`),
  max_characters: maxCharacters,
  ...filters,
});

export const askRequest = z.strictObject({
  question: wording.describe("One whole question that makes sense without the conversation."),
  queries,
  max_characters: maxCharacters,
  ...filters,
});

export type SearchRequest = z.input<typeof searchRequest>;
export type AskRequest = z.input<typeof askRequest>;
