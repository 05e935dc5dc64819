import { z } from "zod";
import { FILE_TYPE_NAMES } from "../../src/convert/files.js";
import { readersSchema } from "../../src/core/access.js";
import {
  checkCredentials,
  credentialKeys,
  remoteSchema,
  webAddressSchema,
} from "../../src/kit/git/options.js";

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

const TYPES = ["markdown", "text", ...FILE_TYPE_NAMES] as const;

const extensionsSchema = z
  .record(
    z.string(),
    z.enum(TYPES, `write one of ${TYPES.join(", ")}`),
    "write endings with their types, such as { .html.md.erb: markdown }",
  )
  .superRefine((extensions, context) => {
    for (const ending of Object.keys(extensions)) {
      if (/^(\.[^\s./\\*]+)+$/.test(ending)) continue;
      const message = "write the end of a file's name from a dot on, such as .qmd";
      context.addIssue({ code: "custom", path: [ending], message });
    }
  });

export const DIALECTS = {
  plain: {},
  obsidian: { obsidian: true },
  site: { templates: true },
  mdx: { templates: true, mdx: true },
};

const PATH_RULE = "name the folder to index, such as ./docs";
const BRANCH_RULE = "write a branch's name, such as main; quote one that looks like a number";

const keysSchema = z.strictObject({
  path: z
    .string(PATH_RULE)
    .min(1, PATH_RULE)
    .optional()
    .describe(
      "The folder to index, relative to kb.yaml. With `remote` it is a folder in the repository, " +
        "and may be left out.",
    ),
  url: z
    .url("write a whole address, such as https://docs.example.com/")
    .optional()
    .describe(
      "The address at which the folder is published. Without it, citations link to the local " +
        "file, or to the file on the host of `remote`.",
    ),
  urlStyle: z
    .enum(["file", "site", "html"], "write file, site or html")
    .default("file")
    .describe(
      "What follows `url` in a link: `file` gives `tools/zoom.md`, `site` gives `tools/zoom/` " +
        "and `html` gives `tools/zoom.html`.",
    ),
  include: globsSchema
    .refine((globs) => globs.length > 0, "name a folder or a glob, or leave include out")
    .optional()
    .describe("Index only these folders and globs. Without it, every file of a known type."),
  exclude: globsSchema.default([]).describe("Leave out these folders and globs."),
  extensions: extensionsSchema
    .default({})
    .describe(`More endings of file names, each with the type to read it as: ${TYPES.join(", ")}.`),
  dialect: z
    .enum(["plain", "obsidian", "site", "mdx"], "write plain, obsidian, site or mdx")
    .optional()
    .describe(
      "Whose marks are hidden: `obsidian`, `site` for template tags, `mdx` for those and MDX in " +
        "every page, or `plain` for none of these. Without it, the folder's settings and wikilinks decide.",
    ),
  outdated: globsSchema
    .default([])
    .describe("Mark the pages in these folders and globs as outdated, so that they rank lower."),
  folders: foldersSchema
    .default({})
    .describe("Readers by folder or glob. A reader must be admitted by every one that matches."),
  remote: remoteSchema("https://github.com/acme/handbook.git")
    .optional()
    .describe("A git URL, or the path of a git repository, to read the files from."),
  branch: z
    .string(BRANCH_RULE)
    .regex(/^(?!-|refs\/)(?!.*\.\.)[^\s~^:?*[\\]+$/, BRANCH_RULE)
    .optional()
    .describe("The branch of `remote` to read. Without it, the default branch."),
  ...credentialKeys,
  apiUrl: webAddressSchema("https://github.example.com/api/v3")
    .optional()
    .describe("The address of GitHub's REST API for an App, if it is not at the usual place."),
  watch: z
    .boolean("write true or false")
    .default(true)
    .describe(
      "Whether `kb serve` and `kb sync --watch` index files as they are saved, or ask `remote` " +
        "for new commits once a minute.",
    ),
  webhookSecret: z
    .string("write the secret as text, or as ${NAME} to read it from the environment")
    .min(1, "write a secret, or leave webhookSecret out")
    .optional()
    .describe("The secret that a webhook is signed with. Without it, every webhook is refused."),
});

export type Options = z.infer<typeof keysSchema>;

function checkCombinations(options: Options, context: z.RefinementCtx): void {
  const { path, remote, url, urlStyle } = options;
  const refuse = (key: string, message: string): void =>
    context.addIssue({ code: "custom", path: [key], message });
  if (urlStyle !== "file" && !url) refuse("url", `urlStyle: ${urlStyle} needs the site's address`);
  if (remote) {
    if (path && !isGlob(path)) refuse("path", "with remote, name a folder in the repository");
    return;
  }
  if (!path) refuse("path", PATH_RULE);
  for (const key of ["branch", "token", "appId", "apiUrl"] as const) {
    if (options[key]) refuse(key, "set remote to a git URL, or take this key out");
  }
}

export const optionsSchema = keysSchema
  .superRefine(checkCombinations)
  .superRefine(checkCredentials);
