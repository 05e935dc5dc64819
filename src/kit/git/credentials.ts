import { UsageError } from "../../core/errors.js";
import { GitHubApp, type GitHubRepository } from "./github-app.js";
import type { CredentialOptions } from "./options.js";

export type { GitHubRepository };

export interface Credentials {
  /** Ask for each request, since an App's token lasts an hour. */
  token(signal: AbortSignal): Promise<string>;
  /** Says that the last token was refused, so that it is not used again if there can be another. */
  discard(): void;
}

export function credentialsOf(
  { token, appId, privateKey }: CredentialOptions,
  repository: GitHubRepository | undefined,
  baseDir: string,
): Credentials | undefined {
  if (token) return { token: async () => token, discard: () => {} };
  if (!appId || !privateKey) return undefined;
  if (repository) return new GitHubApp({ appId, privateKey, baseDir, ...repository });
  throw new UsageError(
    "A GitHub App needs a repository on GitHub. Write remote as https://HOST/OWNER/NAME.git, " +
      "or take appId and privateKey out.",
  );
}
