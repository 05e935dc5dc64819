import { z } from "zod";
import { filters } from "../requests.js";

export const MAX_QUERY_CHARACTERS = 2000;

const wording = z
  .string()
  .trim()
  .min(1, "must not be empty")
  .max(MAX_QUERY_CHARACTERS, `must be at most ${MAX_QUERY_CHARACTERS} characters`);

export const searchRequest = z.strictObject({
  query: wording.describe("A question, some keywords, or an exact identifier or error message."),
  limit: z.int().min(1).max(50).default(8).describe("The most passages to return."),
  ...filters,
});

export const askRequest = z.strictObject({
  question: wording.describe("One whole question that makes sense without the conversation."),
  ...filters,
});

export type SearchRequest = z.input<typeof searchRequest>;
export type AskRequest = z.input<typeof askRequest>;
