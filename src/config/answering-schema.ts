import { z } from "zod";
import { RESULT_CHARACTERS } from "../core/results.js";
import { text } from "./values.js";

const word = z.union([text, z.number().transform(String)]);

export const synonyms = z.array(
  z
    .array(word, "write a list of words that mean the same, such as [PTO, paid time off]")
    .min(2, "list at least two words that mean the same"),
);

export const pinnedAnswer = z.strictObject({
  question: z
    .union([text, z.array(text).min(1)])
    .describe("The question, or a list of wordings. Close paraphrases match too."),
  document: text
    .regex(/^[^:]+:./, "write source:id, and perhaps #section, as in handbook:deploy.md#rollback")
    .describe("The page that answers it, as source:id, perhaps with #section."),
});

export const confidence = z.strictObject({
  minimum: z
    .number()
    .min(0)
    .max(1)
    .optional()
    .describe(
      "The confidence from which a quote counts as the answer. Higher refuses more. If left out, it is the bar that was fitted for the models in use.",
    ),
});

export const results = z.strictObject({
  maxCharacters: z
    .int()
    .min(RESULT_CHARACTERS.least)
    .max(RESULT_CHARACTERS.most)
    .default(RESULT_CHARACTERS.usual)
    .describe("The size of a result, unless the call gives max_characters."),
});
