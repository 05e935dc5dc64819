import { z } from "zod";
import { text, webAddress } from "./values.js";

const ADDRESS =
  "The address of an OpenAI-compatible API, up to /v1. It may end in a query, such as Azure's ?api-version=.";
const apiKey = text
  .optional()
  .describe(
    "The endpoint's key. It is sent as a bearer token, or in the api-key header if the address has ?api-version=.",
  );

export const embedding = z.strictObject({
  model: text
    .optional()
    .describe(
      "A name on the Hugging Face hub, optionally with @revision, or a folder. With url, the endpoint's name for the model. If left out, it is chosen by the pages' languages.",
    ),
  url: webAddress.optional().describe(`${ADDRESS} Every passage and question is sent to it.`),
  apiKey,
  dimensions: z
    .int()
    .positive()
    .optional()
    .describe(
      "The length of the model's vectors. It is detected if left out, and every vector is checked against it.",
    ),
  maxTokens: z
    .int()
    .min(64)
    .optional()
    .describe(
      "The size of the longest passage, in tokens. If left out, it is taken from the model, up to 512.",
    ),
  pooling: z
    .enum(["mean", "cls", "last"])
    .optional()
    .describe(
      "How a local model's token vectors become one: their mean, the first or the last. If left out, it is taken from the model's files or name.",
    ),
  queryPrefix: z
    .string()
    .optional()
    .describe(
      "Text to put before each question. If left out, it is taken from the model's files or name.",
    ),
  passagePrefix: z
    .string()
    .optional()
    .describe(
      "Text to put before each passage. If left out, it is taken from the model's files or name.",
    ),
  multilingual: z
    .boolean()
    .optional()
    .describe(
      "Whether the model reads scripts other than Latin. It is taken from a local model's vocabulary, and assumed for an endpoint.",
    ),
});

export const rerank = z.strictObject({
  model: text
    .optional()
    .describe(
      "A cross-encoder: a name on the Hugging Face hub, optionally with @revision, or a folder. If left out, it is chosen by the pages' languages.",
    ),
});

export const answer = z.strictObject({
  url: webAddress.describe(`${ADDRESS} The question and the passages found are sent to it.`),
  model: text.describe("The endpoint's name for the model."),
  apiKey,
  timeoutSeconds: z
    .number()
    .positive()
    .default(25)
    .describe("How long to wait for a written answer before giving the quoted one."),
});

export const languages = z.array(
  z
    .string()
    .regex(/^[A-Za-z]{2,3}([-_][A-Za-z\d]{2,8})*$/, "write a language's code, such as en or zh")
    .transform((code) => code.toLowerCase().replace(/[-_].*/, "")),
);
