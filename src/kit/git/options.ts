import { z } from "zod";

/** A URL is shown in errors, citations and the process list. An SSH user name is no secret. */
function holdsNoCredentials(address: string): boolean {
  return !/^(https?:\/\/[^/]*@|[a-z+]+:\/\/[^/]*:[^/]*@)/i.test(address);
}

const NO_CREDENTIALS = "take the user and password out of the URL, and set token instead";
const APP_ID = "write the App ID or the Client ID from the App's settings page";

export function webAddressSchema(example: string): z.ZodURL {
  return z
    .url({ protocol: /^https?$/, error: `write an address such as ${example}` })
    .refine(holdsNoCredentials, NO_CREDENTIALS);
}

export function remoteSchema(example: string): z.ZodString {
  return z
    .string("write a git URL or a path")
    .min(1, "write a git URL or a path")
    .refine(holdsNoCredentials, NO_CREDENTIALS)
    .refine(
      (remote) => !remote.includes("://") || URL.canParse(remote),
      `write a git URL such as ${example}`,
    );
}

const credentialsSchema = z.object({
  token: z
    .string()
    .trim()
    .regex(/^[!-~]+$/, "a token is one word of ASCII; leave the key out for a public repository")
    .optional()
    .describe("An access token that can read the repository. A public one needs none."),
  appId: z
    .union([z.int(APP_ID).positive(APP_ID), z.string().regex(/^\S+$/, APP_ID)], APP_ID)
    .optional()
    .describe("The id of a GitHub App that is installed on the repository, in place of `token`."),
  privateKey: z
    .string()
    .trim()
    .min(1, "give the App's private key, or the path of its .pem file")
    .optional()
    .describe("The App's private key: its text, or the path of its `.pem` file."),
});

/** The keys of kb.yaml with which a source signs in to a git host. */
export const credentialKeys = credentialsSchema.shape;

export type CredentialOptions = z.infer<typeof credentialsSchema>;

export function checkCredentials(options: CredentialOptions, context: z.RefinementCtx): void {
  const { token, appId, privateKey } = options;
  const refuse = (key: string, message: string): void =>
    context.addIssue({ code: "custom", path: [key], message });
  if (appId && !privateKey) refuse("privateKey", "appId needs the App's private key");
  if (privateKey && !appId) refuse("appId", "privateKey needs the App's id");
  if (appId && token) refuse("token", "set either token, or appId and privateKey");
}
