import { z } from "zod";
import {
  checkCredentials,
  credentialKeys,
  remoteSchema,
  webAddressSchema,
} from "../../src/kit/git/options.js";

export const options = z
  .strictObject({
    repo: z
      .string()
      .regex(/^[\w-]+\/(?!\.+$)[\w.-]+$/, "write OWNER/NAME, such as acme/platform")
      .refine((repo) => !/\.(wiki|git)$/.test(repo), "leave out .wiki and .git")
      .optional()
      .describe(
        "The repository that the wiki belongs to, as `OWNER/NAME`. Set this, `remote`, or both.",
      ),
    remote: remoteSchema("https://github.com/acme/platform.wiki.git")
      .optional()
      .describe(
        "Any git URL, or a path relative to kb.yaml, to read the pages from. " +
          "With `repo` as well, links and permissions still come from `repo`.",
      ),
    ...credentialKeys,
    webhookSecret: z
      .string()
      .min(1, "write the webhook's secret, or leave the key out")
      .optional()
      .describe("The secret of the repository's webhook. Without it, every delivery is refused."),
    url: webAddressSchema("https://github.example.com")
      .optional()
      .describe("The web address of GitHub Enterprise. The default is `https://github.com`."),
    apiUrl: webAddressSchema("https://github.example.com/api/v3")
      .optional()
      .describe(
        "The address of the REST API. The default is `https://api.HOST` for github.com and " +
          "`*.ghe.com`, and `url` followed by `/api/v3` elsewhere.",
      ),
  })
  .refine(({ repo, remote }) => repo !== undefined || remote !== undefined, {
    path: ["repo"],
    error: "set repo to OWNER/NAME, or remote to a git URL",
  })
  .superRefine(checkCredentials);

export type Options = z.infer<typeof options>;
