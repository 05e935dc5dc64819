// Credentials that their own form gives away, wherever they stand.
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { isBlanked, type Span, spansOf } from "./values.js";

/** Those that secretlint's preset lacks, or knows in one length only. Each starts a word. */
const PREFIXED: Record<string, RegExp> = {
  "aws key id": /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  "kb-mcp": /kbt_[\w-]{43}/,
  age: /AGE-SECRET-KEY-1[A-Z0-9]{58}/,
  airtable: /pat[A-Za-z0-9]{14}\.[a-f0-9]{64}/,
  alibaba: /LTAI[A-Za-z0-9]{12,20}\b/,
  anthropic: /sk-ant-[\w-]{32,}/,
  artifactory: /(?:AKCp|cmVmdGtu)[A-Za-z0-9]{50,}/,
  atlassian: /AT[AC]TT3[\w=-]{40,}|ATBB[A-Za-z0-9]{28,}/,
  azure: /[\w.~]{3}\dQ~[\w.~-]{31,34}/,
  buildkite: /bk[a-z]{2}_[a-f0-9]{40}/,
  circleci: /CCIP(?:AT|RJ)_\w{40,}/,
  databricks: /dapi[a-f0-9]{32}/,
  digitalocean: /do[opr]_v1_[a-f0-9]{64}/,
  discord: /discord(?:app)?\.com\/api\/webhooks\/\d{1,20}\/[\w-]{60,}/,
  docker: /dckr_[po]at_[\w-]{24,}/,
  doppler: /dp\.(?:pt|st|sa|ct)\.[\w.-]{40,}/,
  figma: /figd_[\w-]{40,}/,
  github: /ghs_\d{1,20}_[\w.-]{30,}[\w-]|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{50,}/,
  gitlab: /gl(?:pat|dt|rt|ptt|cbt|oas|soat|agent)-[\w.-]{19,}[\w-]/,
  google: /AIza[\w-]{35}|GOCSPX-[\w-]{24,}|ya29\.[\w.-]{30,}|1\/\/0[\w-]{40,}/,
  grafana: /glsa_\w{32,}|glc_[A-Za-z0-9+/=]{32,}/,
  groq: /gsk_[A-Za-z0-9]{48,}/,
  heroku: /HRKU-[\w-]{36,}/,
  hubspot: /pat-(?:na|eu)\d-[a-f0-9-]{36}/,
  "hugging face": /hf_[A-Za-z0-9]{30,}/,
  jwt: /eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*(?:\.[\w-]+\.[\w-]+)?/,
  mailchimp: /[a-f0-9]{32}-us\d{1,2}\b/,
  mailgun: /key-[a-f0-9]{32}\b/,
  netlify: /nf[pcou]_[A-Za-z0-9]{36,}/,
  "new relic": /NR(?:AK|II|AA)-[\w-]{27,}/,
  notion: /(?:ntn|secret)_[A-Za-z0-9]{40,50}\b/,
  npm: /npm_[A-Za-z0-9]{36,}/,
  openai: /sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{32,}|[A-Za-z0-9]{32,})/,
  planetscale: /pscale_(?:tkn|pw|oauth)_[\w.=-]{32,}/,
  postman: /PMAK-[a-f0-9-]{50,}/,
  pulumi: /pul-[a-f0-9]{40}/,
  pypi: /pypi-Ag[\w-]{50,}/,
  rubygems: /rubygems_[a-f0-9]{48}/,
  sendgrid: /SG\.[\w-]{16,32}\.[\w-]{32,}/,
  sentry: /sntry[su]_[\w+/=]{40,}/,
  shopify: /shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}/,
  slack:
    /(?:xox[a-z](?:\.xox[a-z])?|xapp)-\d[\w-]{10,}|hooks\.slack\.com\/(?:services|workflows|triggers)\/[\w/]{30,}/,
  sonarqube: /sq[apu]_[a-f0-9]{40}/,
  square: /sq0(?:atp|csp)-[\w-]{22,}/,
  stripe: /[sr]k_(?:live|test)_[A-Za-z0-9]{20,}|whsec_[A-Za-z0-9+/=]{24,}/,
  supabase: /sbp_[a-f0-9]{40}|sb_secret_[\w-]{24,}/,
  tailscale: /tskey-[a-z]{1,10}-[\w-]{24,}/,
  teams: /webhook\.office\.com\/webhookb2\/[\w@/-]{60,}/,
  telegram: /(?:bot)?\d{8,10}:AA[\w-]{33}/,
  terraform: /[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}/,
  twilio: /SK[a-f0-9]{32}\b/,
  vault: /hv[sbr]\.[\w-]{24,}/,
};

const PATTERNS = Object.entries(PREFIXED).map(([kind, { source }]) => ({
  kind,
  // A JWT has a part of any length before its first dot, so it may not start inside such a part.
  pattern: new RegExp(`${kind === "jwt" ? "(?<![\\w-])" : "(?<![A-Za-z0-9])"}(?:${source})`, "dg"),
}));

/** Also when it is encrypted, quoted, or pasted without its last line. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----)[\s\S]){40,16000}-----END [A-Z ]{1,40}-----|(?:[\s>]{1,40}[A-Za-z0-9+/=]{20,}){1,1000})/dg;

/**
 * A page must not be able to switch masking off with a comment. The other rules left out mask a
 * whole URL or line, placeholders included, where ours mask just the credential.
 */
const LEFT_OUT = /-(?:filter-comments|basicauth|database-connection-string|npm|aws|slack)$/;
const SCANNERS = rules.filter(({ meta }) => !LEFT_OUT.test(meta.id));

export function* findTokens(text: string): Generator<Span> {
  yield* spansOf(text, "privatekey", PRIVATE_KEY, () => true);
  for (const { kind, pattern } of PATTERNS) {
    yield* spansOf(text, kind, pattern, (token) => !isBlanked(token));
  }
  yield* secretlintSpans(text).filter(({ start, end }) => !isBlanked(text.slice(start, end)));
}

/** The rules are called directly: secretlint's runner keeps a profile of every call, without bound. */
function secretlintSpans(text: string): Span[] {
  const spans: Span[] = [];
  for (const scanner of SCANNERS) {
    const kind = scanner.meta.id.replace("@secretlint/secretlint-rule-", "");
    const context = {
      createTranslator: () => () => "",
      report({ range: [start, end] }: { range: [number, number] }): void {
        spans.push({ kind, start, end });
      },
    };
    scanner.create(context as never, {}).file?.({ content: text, ext: ".md" } as never);
  }
  return spans;
}
