import { Cron } from "croner";
import { z } from "zod";
import { readersSchema } from "../core/access.js";

export const DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2";
export const DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2";

const text = z.string().trim().min(1, "must not be empty");
const webAddress = z
  .url({ protocol: /^https?$/, error: "write a full http(s) address", abort: true })
  .refine((url) => !new URL(url).username, "leave credentials out of the address");

function isSchedule(pattern: string): boolean {
  try {
    return new Cron(pattern).nextRun() !== null;
  } catch {
    return false;
  }
}

/** The keys that every source has. Its other keys belong to its connector. */
export const sourceSchema = z.looseObject({
  type: text.describe("markdown, confluence, github-wiki, notion, or a plugin's package or path."),
  readers: z
    .union([z.literal("inherit"), readersSchema], {
      error: "write everyone, inherit, or a list such as [group:eng, user:ada@example.com]",
    })
    .optional()
    .describe("everyone, inherit, or a list of user: and group: names. Left out: everyone."),
  schedule: text
    .refine(isSchedule, 'write a cron pattern in quotes, such as "*/15 * * * *"')
    .optional()
    .describe("A cron pattern, in local time, run by kb serve and kb sync --watch."),
});

const embedding = z.strictObject({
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

const rerank = z.strictObject({
  model: text.default(DEFAULT_RERANKER).describe("A cross-encoder: a hub name or a folder."),
});

const answer = z.strictObject({
  url: webAddress.describe("An OpenAI-compatible endpoint, up to /v1. Passages go to it."),
  model: text.describe("The endpoint's name for the model."),
  apiKey: text.optional().describe("The endpoint's key."),
  timeoutSeconds: z.number().positive().default(25).describe("Then the quoted answer is given."),
});

const user = z.strictObject({
  groups: z.array(text).default([]).describe("The groups that group: rules name."),
  token: text
    .optional()
    .describe("A bearer token for HTTP, or sha256: and its hash in hex (kb token makes both)."),
  accounts: z
    .record(z.string(), z.union([text, z.int().transform(String)]))
    .optional()
    .describe("Account id or login by source name, where the source hides emails."),
  operator: z.boolean().default(false).describe("May see failures, queued work and gaps."),
});

const oidc = z.strictObject({
  issuer: webAddress.describe("The provider's issuer, exactly as its tokens state it."),
  audience: text.describe("The audience that access tokens must name."),
  jwksUrl: webAddress.optional().describe("The provider's keys. Left out: found by discovery."),
  emailClaim: text.default("email").describe("The claim that names the person."),
  groupsClaim: text.default("groups").describe("The claim that lists their groups."),
  clientId: text.optional().describe("A public client, for signing in on the web page."),
  scopes: z.array(text).default(["openid", "email"]).describe("What clients are told to ask for."),
});

const address = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], {
  error: "write an IP address or a range such as 10.0.0.0/8",
});

const http = z.strictObject({
  publicUrl: webAddress.optional().describe("The address that people use. Its host is allowed."),
  allowedHosts: z
    .array(text)
    .default([])
    .describe("More host names for the Host and Origin checks."),
  allowedIps: z.array(address).optional().describe("Addresses or ranges that may connect."),
  trustedProxies: z.array(address).default([]).describe("Peers whose X-Forwarded-For is believed."),
  requestsPerMinute: z.int().positive().default(600).describe("For each person."),
  maxWaiting: z.int().positive().default(64).describe("Requests in progress before 503."),
  timeoutSeconds: z.number().positive().default(30).describe("For one request."),
  auditLog: text.optional().describe("A file for the audit log. Left out: standard error."),
  operatorGroups: z.array(text).default([]).describe("Groups whose members are operators."),
  oidc: oidc.optional().describe("Accept access tokens of an OpenID Connect provider."),
});

const questions = z.strictObject({
  record: z.boolean().default(true).describe("Keep refused questions and cited pages for kb gaps."),
  retentionDays: z.int().positive().default(90).describe("Older records are deleted."),
});

const sourceName = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}_.-]*$/u, "name a source with letters, digits, - _ and . only");

export const configSchema = z.strictObject({
  store: text.default(".kb").describe("A folder, or s3://bucket/prefix."),
  storageOptions: z
    .record(z.string(), z.union([z.string(), z.boolean().transform(String)]))
    .default({})
    .describe("LanceDB's options for S3. The AWS_ environment variables work too."),
  workDir: text
    .optional()
    .describe(
      "Queue, clones and recorded questions. Left out: the store's folder, or the user's cache for S3.",
    ),
  embedding: embedding.prefault({}).describe("The model that gives vectors. A change re-indexes."),
  rerank: z
    .union([z.boolean(), rerank], { error: "write false, or model: with a cross-encoder's name" })
    .default(true)
    .describe("false turns the reranker off."),
  answer: answer.optional().describe("A language model that writes answers."),
  maskSecrets: z.boolean().default(true).describe("Mask credentials in pages before indexing."),
  questions: questions.prefault({}).describe("What kb gaps draws on."),
  sources: z.record(sourceName, sourceSchema).default({}).describe("What to index, by name."),
  users: z.record(text, user.prefault({})).default({}).describe("People, by email address."),
  http: http.prefault({}).describe("For kb serve --http."),
});

export type Settings = z.output<typeof configSchema>;
