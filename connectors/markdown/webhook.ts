import { posix } from "node:path";
import { z } from "zod";
import type { Hint } from "../../src/core/connector.js";
import { WebhookError } from "../../src/core/errors.js";
import { parsePayload, verifiedBody } from "../../src/kit/signature.js";
import { isDocument } from "./folder.js";

const pathsSchema = z.array(z.string()).optional();

export async function readWebhook(request: Request, secret: string | undefined): Promise<Hint> {
  const body = await verifiedBody(request, "X-Hub-Signature-256", secret);
  if (!body.trimStart().startsWith("{")) return "everything";
  const paths = pathsSchema.safeParse(parsePayload(body).paths);
  if (!paths.success) {
    throw new WebhookError(400, 'Write paths as a list, such as {"paths": ["ops/deploy.md"]}.');
  }
  // Any other path may be a folder, and only a listing tells what was in it.
  if (!paths.data?.every(isDocument)) return "everything";
  return [...new Set(paths.data.map((path) => posix.normalize(path)))];
}
