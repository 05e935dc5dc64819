import type { Hint } from "../../src/core/connector.js";
import { WebhookError } from "../../src/core/errors.js";
import { parsePayload, secretsMatch, verifiedBody } from "../../src/kit/signature.js";
import type { Options } from "./options.js";

const SIGNATURE_HEADER = "X-Hub-Signature";
/** Cloud's Automation cannot sign a request, but can send a hidden header. */
const SECRET_HEADER = "X-Webhook-Secret";

const PAGE_KEYS = ["page", "blog", "blogpost", "folder", "content", "labeled"];

export async function readWebhook(request: Request, options: Options): Promise<Hint> {
  const payload = parsePayload(await authenticBody(request, options.webhookSecret));
  if (payload.test === true) return [];

  const name = payload.event ?? payload.eventType;
  // Data Center writes page_moved, and Forge avi:confluence:moved:page.
  const words = typeof name === "string" ? name.toLowerCase().split(/[^a-z]+/) : [];
  const isAbout = (...topics: string[]): boolean => topics.some((topic) => words.includes(topic));
  if (isAbout("moved", "reordered", "space", "group", "user")) return "everything";

  if (isAbout("comment") || payload.comment) {
    if (!options.comments) return [];
    // A comment is part of its page, which not every payload names.
    return orEverything(idsIn([payload.page, payload.blog]));
  }
  if (isAbout("attachment") || payload.attachment) {
    if (!options.attachments) return [];
    const ids = idsIn([payload.attachment, payload.attachments, payload.content].flat());
    // Payloads give a bare number, and the API puts "att" before it in some versions.
    return orEverything(ids.flatMap((id) => [id, `att${id}`]));
  }
  return orEverything(idsIn(PAGE_KEYS.map((key) => payload[key])));
}

async function authenticBody(request: Request, secret: string | undefined): Promise<string> {
  if (!secret || request.headers.has(SIGNATURE_HEADER)) {
    return verifiedBody(request, SIGNATURE_HEADER, secret);
  }
  if (!secretsMatch(request.headers.get(SECRET_HEADER) ?? "", secret)) {
    throw new WebhookError(
      401,
      `Send the webhookSecret in ${SECRET_HEADER}, or sign the body in ${SIGNATURE_HEADER}.`,
    );
  }
  return request.text();
}

function idsIn(objects: unknown[]): string[] {
  const ids = objects.flatMap((object) => {
    const id = (object as { id?: unknown } | null | undefined)?.id;
    // JSON.parse rounds a larger number to some other page's id.
    if (typeof id !== "string" && !Number.isSafeInteger(id)) return [];
    return /^(?:att)?(\d{1,19})$/.exec(String(id))?.[1] ?? [];
  });
  return [...new Set(ids)];
}

function orEverything(ids: string[]): Hint {
  return ids.length > 0 ? ids : "everything";
}
