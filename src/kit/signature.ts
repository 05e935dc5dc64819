import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { WebhookError } from "../core/errors.js";

/** Compares digests, so that the time taken tells neither content nor length. */
export function secretsMatch(given: string, expected: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(expected));
}

/** The raw body, if `header` holds `sha256=` and its HMAC in hex. No secret accepts nothing. */
export async function verifiedBody(
  request: Request,
  header: string,
  secret: string | undefined,
): Promise<string> {
  if (!secret) throw new WebhookError(401, "This source has no webhookSecret in kb.yaml.");
  const body = Buffer.from(await request.arrayBuffer());
  const expected = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
  if (!secretsMatch(request.headers.get(header) ?? "", expected)) {
    throw new WebhookError(401, `${header} is missing or does not match the webhookSecret.`);
  }
  return body.toString();
}

export function parsePayload(body: string): Record<string, unknown> {
  let payload: unknown;
  try {
    payload = JSON.parse(body);
  } catch {
    throw new WebhookError(400, "The body is not JSON.");
  }
  if (typeof payload !== "object" || payload === null) {
    throw new WebhookError(400, "The body is not a JSON object.");
  }
  return payload as Record<string, unknown>;
}
