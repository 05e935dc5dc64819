import { z } from "zod";
import { text, webAddress } from "./values.js";

export const DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2";
export const DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2";

export const embedding = z.strictObject({
  model: text.default(DEFAULT_EMBEDDER).describe("A hub name, a folder, or the endpoint's model."),
  url: webAddress.optional().describe("An OpenAI-compatible endpoint, up to /v1. Text goes to it."),
  apiKey: text.optional().describe("The endpoint's key."),
  dimensions: z.int().positive().optional().describe("Checked against every vector."),
  maxTokens: z.int().min(64).optional().describe("The most that the model reads of a passage."),
  pooling: z.enum(["mean", "cls"]).optional().describe("Taken from the model's files or name."),
  queryPrefix: z.string().optional().describe("Known for e5, bge, nomic, arctic and mxbai models."),
  passagePrefix: z.string().optional().describe("Known for the same models."),
  multilingual: z
    .boolean()
    .optional()
    .describe(
      "Whether it reads scripts other than Latin. Taken from a local model's vocabulary; assumed for an endpoint.",
    ),
});

export const rerank = z.strictObject({
  model: text.default(DEFAULT_RERANKER).describe("A cross-encoder: a hub name or a folder."),
});

export const answer = z.strictObject({
  url: webAddress.describe("An OpenAI-compatible endpoint, up to /v1. Passages go to it."),
  model: text.describe("The endpoint's name for the model."),
  apiKey: text.optional().describe("The endpoint's key."),
  timeoutSeconds: z.number().positive().default(25).describe("Then the quoted answer is given."),
});
