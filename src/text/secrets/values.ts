// Tells a credential from what stands in its place in a manual: a placeholder, code or prose.

export interface Span {
  kind: string;
  start: number;
  end: number;
}

/** Values are judged by this many characters at most, which keeps the patterns here linear. */
export const JUDGED_LENGTH = 120;

const TEMPLATE = [
  /\$[{(]|\{\{|\{%|<%|#\{|%[({]/,
  /^\$(?:env:)?[A-Za-z_][\w-]*\$?$|^\$\d$|^%\w+%$|^%[sv]$|^__\w+__$|^@\w+@$|^:[a-z_]+$/,
  /^(?:<|&lt;|\[|\{|\()[\w -]*(?:$|>|&gt;|\]|\}|\))|^<.*>$|^\[.*\]$|^\{.*\}$|<[a-z_ -]{3,}>/i,
];
const BLANKED = /^[\W_]*$|^x+$|x{5}|\*{3}|•{3}|\.{3}|…/i;
const SAYS_SO = /example|placeholder|redacted|change_?-?me|replace_?-?me|(?<![a-z\d])your/i;
const SAYS_SO_IN_CAPITALS = /SAMPLE|^(?:TODO|TBD|FIXME)$/;
const CREDENTIAL_WORD = /^(?:pass(?:word|wd|phrase)?|pwd?|secret|token|(?:api)?key|credentials?)$/;
/** As in `mypassword` or `masteruserpassword`. */
const RUN_TOGETHER =
  /^(?:my|the|an?|some|new|old|user|master|admin|root|db|api|access|auth|secret|test)+(?:pass(?:word)?|pwd|secret|token|key)$/;

/** Only the marks that nobody would find in a real token. */
export function isBlanked(value: string): boolean {
  return [BLANKED, SAYS_SO, SAYS_SO_IN_CAPITALS].some((pattern) => pattern.test(value));
}

export function isPlaceholder(whole: string): boolean {
  // Manuals set their placeholders in italics.
  const value = whole.slice(0, JUDGED_LENGTH).replace(/^\*([^*]+)\*$/, "$1");
  if (isBlanked(value) || TEMPLATE.some((pattern) => pattern.test(value))) return true;
  // `DB_PASSWORD` and `put-password-here` name a credential. `Password1` is one.
  if (!/^[A-Za-z_ .'-]+$/.test(value) || isGenerated(value)) return false;
  if (/^[A-Z]+(?:_[A-Z]+)+$/.test(value)) return true;
  const words = wordsOf(value);
  // People really choose `super-secret-password`.
  if (words.some((word) => /^(?:super|very|top)$/.test(word))) return false;
  return words.some((word) => CREDENTIAL_WORD.test(word) || RUN_TOGETHER.test(word));
}

/** Says where the credential is kept. */
export function isAddress(value: string): boolean {
  return /^(?:[a-z][\w+]*:\/\/|(?:arn|crn|vault|env|file|ssm):|ENC[[(]|[~.]{0,2}\/[a-z._-]+(?:\/|$)|@[\w/-]+\.[a-z]{3,4}$|[A-Z]:\\)/.test(
    value,
  );
}

/** An expression in a program or a template, such as `var.token` or `getenv("KEY")`. */
export function isCode(value: string): boolean {
  const member = /^[$@]?[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_][\w-]*)+!?$/;
  const call = /^[$@]?[A-Za-z_][\w.:>-]*[([](?:$|[)\]]|[\w.:,]+[)\]]?$)/;
  const yamlTag = /^(?:![A-Za-z]+|[&*][a-z_-]+|[|>][+-]?)$/;
  return [member, call, yamlTag].some((pattern) => pattern.test(value)) && !isGenerated(value);
}

/** Looks like the output of a random generator: long, and often changing between kinds of character. */
export function isGenerated(value: string): boolean {
  if (value.length < 16 || /[^!-~]/.test(value)) return false;
  const changes = value.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
  return changes >= value.length / (/\d/.test(value) ? 7 : 5);
}

/** Like a generated password: letters of both cases, mixed too finely to spell words. */
export function isRandom(value: string): boolean {
  if (value.length < 8 || value.length > 100 || /[./].*[./]|\.[a-z]{2,4}$/.test(value))
    return false;
  // A range in a regular expression, a UUID, or a name of hyphenated words.
  if (/a-z|-[\da-f]{4}-[\da-f]{4}-|^[a-z]{2,}-[a-z]{3,}-/i.test(value)) return false;
  if (!/[a-z]/.test(value) || !/[A-Z]/.test(value)) return false;
  const runs = value.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  const isWord = (run: string): boolean => /\d{4}|^(?=.*[aeiou]).*[a-z]{3}/i.test(run);
  const inWords = runs.filter(isWord).join("").length / value.length;
  const isFine = runs.length >= 5 && runs.length * 3.3 > value.length;
  return isFine && inWords < (/\d/.test(value) ? 0.55 : 0.3);
}

/** Unlike any word of a sentence: it has letters, and also digits or symbols. */
export function isUnlikeWord(value: string): boolean {
  if (value.length < 6 || !/[A-Za-z]/.test(value) || /\p{Script=Han}|\]\(/u.test(value)) {
    return false;
  }
  // "12-character", "SHA-256", "1Password", "help@example.com".
  const term =
    /^\d+[+-][\w-]+$|^\d+(?:chars?|characters|days|digits|bits?|bytes)$|^(?:sha|aes|rsa|base|utf|oauth|argon|pbkdf|md|fido|hs|rs|scram-sha)-?\d+[a-z]{0,2}$|^1password$|^[\w.+-]+@[\w-]+\.[a-z.]+$|^[#@][a-z-]+$/i;
  if (term.test(value)) return false;
  return /\d|[!#$%&*+=?@^~]./.test(value) || isGenerated(value);
}

/** The words of a name in any convention, in lower case. */
export function wordsOf(name: string): string[] {
  const spaced = name.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, " ");
  return spaced.toLowerCase().match(/\p{L}+/gu) ?? [];
}

/** The spans of each pattern's group `secret`, or of its whole match. Patterns need the `d` flag. */
export function* spansOf(
  text: string,
  kind: string,
  pattern: RegExp,
  isSecret: (value: string) => boolean,
): Generator<Span> {
  // Most patterns match nothing, and matchAll would first copy each.
  if (text.search(pattern) < 0) return;
  for (const { indices } of text.matchAll(pattern)) {
    const [start, end] = indices?.groups?.secret ?? indices?.[0] ?? [0, 0];
    if (isSecret(text.slice(start, Math.min(end, start + JUDGED_LENGTH)))) {
      yield { kind, start, end };
    }
  }
}
