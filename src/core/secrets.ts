import { rules } from "@secretlint/secretlint-rule-preset-recommend";

/** Credentials that secretlint's preset lacks or leaves off, this product's own among them. */
const MORE_RULES: Record<string, RegExp> = {
  "aws key id": /\b(?:AKIA|ASIA)(?![A-Z0-9]{9}EXAMPLE)[A-Z0-9]{16}\b/g,
  "kb-mcp": /\bkbt_[\w-]{43}/g,
  atlassian: /\bAT[AC]TT3[\w=-]{40,}/g,
  notion: /\b(?:ntn|secret)_[A-Za-z0-9]{40,50}\b/g,
  google: /\bAIza[\w-]{35}/g,
  gitlab: /\bglpat-[\w.-]{20,}/g,
  stripe: /\b[sr]k_live_[A-Za-z0-9]{20,}/g,
  azure: /(?<=AccountKey=)[A-Za-z0-9+/]{86}==/g,
  // Also when it is encrypted, quoted, or pasted without its last line.
  privatekey:
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----)[\s\S]){40,16000}-----END [A-Z ]{1,40}-----|(?:[\s>]{1,40}[A-Za-z0-9+/=]{20,})+)/g,
};

// A page must not be able to switch masking off with a comment.
const SCANNERS = rules.filter(({ meta }) => !meta.id.endsWith("filter-comments"));

interface Report {
  range: [number, number];
  message: Record<string, unknown>;
}

export interface Masked {
  text: string;
  /** The kinds of credential found. */
  kinds: string[];
}

/** Replaces recognisable credentials, and keeps every line where it was. */
export function maskSecrets(text: string): Masked {
  const found: { kind: string; range: [number, number] }[] = [];
  for (const [kind, pattern] of Object.entries(MORE_RULES)) {
    for (const { 0: match, index } of text.matchAll(pattern)) {
      found.push({ kind, range: [index, index + match.length] });
    }
  }
  // The rules are called directly: secretlint's runner keeps a profile of every call, without bound.
  for (const scanner of SCANNERS) {
    const kind = scanner.meta.id.replace("@secretlint/secretlint-rule-", "");
    const context = {
      createTranslator:
        () =>
        (_: string, values: Report["message"] = {}) =>
          values,
      report: (report: Report) => found.push({ kind, range: secretRange(text, kind, report) }),
    };
    scanner.create(context as never, {}).file?.({ content: text, ext: ".md" } as never);
  }

  let masked = "";
  let done = 0;
  for (const { range } of found.sort((a, b) => a.range[0] - b.range[0])) {
    if (range[1] <= done) continue;
    const start = Math.max(range[0], done);
    masked +=
      text.slice(done, start) + text.slice(start, range[1]).replace(/\S[^\n]*/g, "[masked]");
    done = range[1];
  }
  return { text: masked + text.slice(done), kinds: [...new Set(found.map(({ kind }) => kind))] };
}

/** The AWS rule reports the secret's length from the start of its label, and names the secret. */
function secretRange(text: string, kind: string, { range, message }: Report): [number, number] {
  if (kind !== "aws" || typeof message.KEY !== "string") return range;
  const start = text.indexOf(message.KEY, range[0]);
  return [start, start + message.KEY.length];
}
