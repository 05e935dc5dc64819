import type { Api } from "./api.js";

const CLOUD_REMEDY =
  'Each of them can set "Who can see this?" for their email address to "Anyone" in their ' +
  "Atlassian profile, or you can give their account ids";
const DATA_CENTER_REMEDY =
  'An administrator can set "User email visibility" to public, or you can give their user names';

/** People are matched to accounts by email address, so a hidden one shuts its owner out. */
export function warnOfHiddenEmails(api: Api, accounts: { email?: string | null }[]): void {
  const hidden = accounts.filter(({ email }) => !email).length;
  if (hidden === 0) return;
  api.warnOnce(
    `${hidden} of ${accounts.length} accounts have no email that Confluence shows, so those ` +
      "people are not recognised and find only public pages. " +
      `${api.site.isCloud ? CLOUD_REMEDY : DATA_CENTER_REMEDY} as users.EMAIL.accounts in kb.yaml.`,
  );
}
