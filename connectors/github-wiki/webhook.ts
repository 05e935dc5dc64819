import type { Hint } from "../../src/core/connector.js";
import { WebhookError } from "../../src/core/errors.js";
import { parsePayload, verifiedBody } from "../../src/kit/signature.js";

/** `push` is what a mirror sends. `repository` covers renaming and a change of visibility. */
const CONTENT_EVENTS = ["gollum", "push", "repository"];
const ACCESS_EVENTS = ["member", "membership", "organization", "public", "team", "team_add"];

/**
 * Always asks for the whole wiki: a payload names no file, a deletion sends no event of its own,
 * and one fetch brings every change anyway.
 */
export async function readDelivery(
  request: Request,
  secret: string | undefined,
  inherit: boolean,
): Promise<Hint> {
  const body = await verifiedBody(request, "X-Hub-Signature-256", secret);
  parsePayload(jsonOf(body));
  const event = request.headers.get("X-GitHub-Event");
  if (!event) throw new WebhookError(400, "The X-GitHub-Event header is missing.");
  const matters = CONTENT_EVENTS.includes(event) || (inherit && ACCESS_EVENTS.includes(event));
  return matters ? "everything" : [];
}

/** A hook sends JSON, or by default a form with the JSON in one field. */
function jsonOf(body: string): string {
  if (!body.startsWith("payload=")) return body;
  return new URLSearchParams(body).get("payload") ?? "";
}
