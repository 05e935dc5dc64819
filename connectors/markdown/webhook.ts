import { posix } from "node:path";
import { z } from "zod";
import type { Hint } from "../../src/core/connector.js";
import { WebhookError } from "../../src/core/errors.js";
import { parsePayload, secretsMatch, verifiedBody } from "../../src/kit/signature.js";
import type { Options } from "./options.js";
import type { Selection } from "./selection.js";

const pathsSchema = z.array(z.string()).optional();

export async function readWebhook(
  request: Request,
  { webhookSecret, remote, branch }: Options,
  selection: Selection,
): Promise<Hint> {
  const body = await verified(request, webhookSecret);
  if (!body.trimStart().startsWith("{")) return "everything";
  const payload = parsePayload(body);
  if (remote) {
    const isElsewhere =
      branch && typeof payload.ref === "string" && payload.ref !== `refs/heads/${branch}`;
    return isElsewhere ? [] : "everything";
  }
  const paths = pathsSchema.safeParse(payload.paths);
  if (!paths.success) {
    throw new WebhookError(400, 'Write paths as a list, such as {"paths": ["ops/deploy.md"]}.');
  }
  // Any other path may be a folder, and only a listing tells what was in it.
  if (!paths.data?.every((path) => selection.formatOf(path))) return "everything";
  return [...new Set(paths.data.map((path) => posix.normalize(path)))];
}

/** GitHub and Gitea sign the body, Bitbucket does so in another header, and GitLab sends the secret. */
async function verified(request: Request, secret: string | undefined): Promise<string> {
  const { headers } = request;
  const token = headers.get("X-Gitlab-Token");
  if (token && secret) {
    if (secretsMatch(token, secret)) return request.text();
    throw new WebhookError(401, "X-Gitlab-Token does not match the webhookSecret.");
  }
  const isBitbucket = headers.get("X-Hub-Signature")?.startsWith("sha256=");
  return verifiedBody(request, isBitbucket ? "X-Hub-Signature" : "X-Hub-Signature-256", secret);
}
