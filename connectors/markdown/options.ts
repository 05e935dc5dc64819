import { z } from "zod";
import { readersSchema } from "../../src/core/access.js";

const GLOB_RULE =
  'write a folder or a glob inside path, such as drafts or "**/*.pdf", ' +
  'with forward slashes and without ".." or a leading "!"';

/** A pattern that silently matched nothing would leave a restricted folder open. */
function isGlob(text: string): boolean {
  return text.trim() !== "" && !/^!|\\|(^|\/)\.\.(\/|$)/.test(text);
}

const globsSchema = z.preprocess(
  (value) => (typeof value === "string" ? [value] : value),
  z.array(z.string(GLOB_RULE).refine(isGlob, GLOB_RULE), 'write a list such as [drafts, "*.pdf"]'),
);

const foldersSchema = z
  .record(z.string(), readersSchema, "write folders with their readers, such as hr: [group:hr]")
  .superRefine((folders, context) => {
    for (const glob of Object.keys(folders)) {
      if (!isGlob(glob)) context.addIssue({ code: "custom", path: [glob], message: GLOB_RULE });
    }
  });

export const optionsSchema = z.strictObject({
  path: z
    .string("name the folder to index, such as ./docs")
    .min(1, "name the folder to index, such as ./docs")
    .describe("The folder to index, relative to kb.yaml."),
  url: z
    .url("write a whole address, such as https://docs.example.com/")
    .optional()
    .describe("Links are this address plus the file's path. Without it they are file: URLs."),
  include: globsSchema
    .refine((globs) => globs.length > 0, "name a folder or a glob, or leave include out")
    .optional()
    .describe("Index only these folders and globs. Without it, every file of a known type."),
  exclude: globsSchema.default([]).describe("Leave out these folders and globs."),
  folders: foldersSchema
    .default({})
    .describe("Readers by folder or glob. A reader must be admitted by every one that matches."),
  watch: z
    .boolean("write true or false")
    .default(true)
    .describe("Whether kb serve and kb sync --watch index files as they are saved."),
  webhookSecret: z
    .string("write the secret as text, or as ${NAME} to read it from the environment")
    .min(1, "write a secret, or leave webhookSecret out")
    .optional()
    .describe("The key of the X-Hub-Signature-256 header. Without it, every webhook is refused."),
});

export type Options = z.infer<typeof optionsSchema>;
