import { z } from "zod";
import { readersSchema } from "../../src/core/access.js";
import { idInLink, parseId } from "./ids.js";

const PAGE_HINT = "write the page's link (Share, Copy link) or its id of 32 hex digits";
const TOKEN_HINT = "write the connection's token, for example ${NOTION_TOKEN}";
const RATE_HINT = "write a whole number of 1 or more";

const pageSchema = z
  .string(PAGE_HINT)
  .trim()
  .transform((text) => parseId(text) ?? idInLink(text))
  .pipe(z.string(PAGE_HINT));

const rootSchema = z.preprocess(
  (value) => (typeof value === "object" ? value : { page: value }),
  z.strictObject({
    page: pageSchema.describe("The link or id of a page or database."),
    readers: readersSchema
      .optional()
      .describe("Narrows who may read this page and everything below it."),
  }),
);

export const optionsSchema = z.strictObject({
  token: z
    .string(TOKEN_HINT)
    .trim()
    .regex(/^[!-~]+$/, TOKEN_HINT)
    .describe("The token of an internal connection that may read content."),
  webhookSecret: z
    .string("write the verification token of the webhook subscription")
    .trim()
    .min(1, "leave it out until Notion has sent the verification token")
    .optional()
    .describe("The verification token of the webhook subscription."),
  roots: z
    .array(rootSchema, "write a list of page links, or of { page, readers }")
    .min(1, "name at least one page, or leave it out to index all that is shared")
    .optional()
    .describe(
      "Pages or databases to index, with everything below them: each a link, an id or " +
        "`{ page, readers }`. Left out, all that is shared with the connection.",
    ),
  comments: z
    .union([z.boolean(), z.literal("page")], "write true, false or page")
    .default(false)
    .describe(
      "Index open comments below each page's text. `page` takes only those at the top of a page, " +
        "which needs far fewer requests.",
    ),
  files: z
    .boolean()
    .default(true)
    .describe("Index uploaded files, such as PDF and Office files, as documents of their own."),
  apiUrl: z
    .url({ protocol: /^https?$/, error: "write an address such as https://api.notion.com" })
    .default("https://api.notion.com")
    .describe("The address of the API, for a gateway."),
  requestsPerSecond: z
    .int(RATE_HINT)
    .min(1, RATE_HINT)
    .default(3)
    .describe("Notion allows about 3, and 10 on Business and Enterprise plans."),
});

export type Options = z.output<typeof optionsSchema>;
export type Root = z.output<typeof rootSchema>;
