import { z } from "zod";

/** A URL is shown in errors, citations and the process list. An SSH user name is no secret. */
function holdsNoCredentials(address: string): boolean {
  return !/^(https?:\/\/[^/]*@|[a-z+]+:\/\/[^/]*:[^/]*@)/i.test(address);
}

const NO_CREDENTIALS = "take the user and password out of the URL, and set token instead";

function webAddress(example: string): z.ZodURL {
  return z
    .url({ protocol: /^https?$/, error: `write an address such as ${example}` })
    .refine(holdsNoCredentials, NO_CREDENTIALS);
}

export const options = z
  .strictObject({
    repo: z
      .string()
      .regex(/^[\w-]+\/(?!\.+$)[\w.-]+$/, "write OWNER/NAME, such as acme/platform")
      .refine((repo) => !/\.(wiki|git)$/.test(repo), "leave out .wiki and .git")
      .optional()
      .describe("The repository that the wiki belongs to, as OWNER/NAME."),
    remote: z
      .string()
      .min(1, "write a git URL or a path")
      .refine(holdsNoCredentials, NO_CREDENTIALS)
      .refine(
        (remote) => !remote.includes("://") || URL.canParse(remote),
        "write a git URL such as https://github.com/acme/platform.wiki.git",
      )
      .optional()
      .describe(
        "Any git URL, or a path relative to kb.yaml, to read the pages from. " +
          "With `repo` as well, links and permissions still come from `repo`.",
      ),
    token: z
      .string()
      .trim()
      .regex(/^[!-~]+$/, "a token is one word of ASCII; leave the key out for a public wiki")
      .optional()
      .describe("An access token that can read the repository. A public wiki needs none."),
    webhookSecret: z
      .string()
      .min(1, "write the webhook's secret, or leave the key out")
      .optional()
      .describe("The secret of the repository's webhook. Without it, every delivery is refused."),
    url: webAddress("https://github.example.com")
      .optional()
      .describe("The web address of GitHub Enterprise. The default is https://github.com."),
    apiUrl: webAddress("https://github.example.com/api/v3")
      .optional()
      .describe("The address of the REST API, if it is not at the usual place for `url`."),
  })
  .refine(({ repo, remote }) => repo !== undefined || remote !== undefined, {
    path: ["repo"],
    error: "set repo to OWNER/NAME, or remote to a git URL",
  });

export type Options = z.infer<typeof options>;
