import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import type { ConnectorContext, Hint } from "../../src/core/connector.js";
import { WebhookError } from "../../src/core/errors.js";
import { parsePayload, verifiedBody } from "../../src/kit/signature.js";
import { parseId } from "./ids.js";
import type { Options } from "./options.js";

const TOKEN_FILE = "verification-token";

const handshakeSchema = z.object({ verification_token: z.string().regex(/^[!-~]{1,256}$/) });
const eventSchema = z.object({ type: z.string(), entity: z.object({ id: z.string() }) });
const commentSchema = z.object({ data: z.object({ page_id: z.string() }) });

export async function receiveWebhook(
  request: Request,
  { webhookSecret: secret, comments }: Options,
  context: ConnectorContext,
): Promise<Hint> {
  // Anyone can send a handshake, since it is signed with the token that it carries.
  const token = secret ? undefined : handshakeToken(await request.text());
  if (token) {
    await saveVerificationToken(token, context);
    return [];
  }
  const body = await verifiedBody(request, "X-Notion-Signature", secret);
  return handshakeToken(body) ? [] : hintOf(parsePayload(body), comments !== false);
}

export async function forgetVerificationToken({ cacheDir }: ConnectorContext): Promise<void> {
  await rm(join(cacheDir, TOKEN_FILE), { force: true });
}

function handshakeToken(body: string): string | undefined {
  try {
    return handshakeSchema.parse(JSON.parse(body)).verification_token;
  } catch {
    // Not a handshake. The caller judges it as an event.
    return undefined;
  }
}

/** The token becomes the signing key, so it goes to a private file and not to the log. */
async function saveVerificationToken(token: string, context: ConnectorContext): Promise<void> {
  const file = join(context.cacheDir, TOKEN_FILE);
  await mkdir(context.cacheDir, { recursive: true });
  await writeFileAtomic(file, `${token}\n`, { mode: 0o600 });
  context.warn(
    `A webhook verification token has arrived and is in ${file}. Paste it into the ` +
      "subscription in Notion. Once Notion accepts it, set it as webhookSecret and restart.",
  );
}

function hintOf(payload: unknown, withComments: boolean): Hint {
  const event = eventSchema.safeParse(payload).data;
  if (!event) throw new WebhookError(400, "The body is not a Notion event.");
  const [kind, action] = event.type.split(".");
  if (kind === "comment" && withComments) {
    const page = parseId(commentSchema.safeParse(payload).data?.data.page_id ?? "");
    if (!page) throw new WebhookError(400, "data.page_id is not a Notion id.");
    return [page];
  }
  if (kind !== "page" && kind !== "database" && kind !== "data_source") return [];
  const id = parseId(event.entity.id);
  if (!id) throw new WebhookError(400, "entity.id is not a Notion id.");

  switch (action) {
    case "locked":
    case "unlocked":
      return [];
    case "deleted":
      return [id];
    case "moved":
    case "undeleted":
      // Pages that the index does not know may come along.
      return "everything";
    case "content_updated":
      // A row that changes sends an event of its own.
      return kind === "page" ? [id] : [];
    default:
      return kind === "page" ? [id] : "everything";
  }
}
