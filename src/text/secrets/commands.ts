// Credentials that their place gives away: in a URL, a request header, a command or a statement.
import { isGenerated, isPlaceholder, isUnlikeWord, type Span, spansOf } from "./values.js";

/** The rest of a command, across continued lines. */
const ARGUMENTS = String.raw`(?:[^\n]|(?<=[\\^\x60] ?\r?)\n){0,400}?\s`;
/** One argument, inside its quotes if it has any. */
const ARGUMENT = String.raw`["'“‘]?(?<secret>(?<=["“])[^"”\n]{1,200}|(?<=['‘])[^'’\n]{1,200}|[^\s"'“‘\x60-][^\s"'\x60]{0,200})`;
/** The last `@` ends it, since people paste passwords without encoding them. */
const UP_TO_HOST = String.raw`(?<secret>[^\s/"\x60]{1,200}|(?!\d{1,5}\/)[^\s@"\x60]{1,200})@(?=[\w[$<{(/])`;

function pattern(source: string, flags = ""): RegExp {
  return new RegExp(source, `dg${flags}`);
}

function isLiteral(value: string): boolean {
  return !isPlaceholder(value);
}

function isToken(value: string): boolean {
  return isLiteral(value) && isGenerated(value);
}

function isHeaderValue(value: string): boolean {
  const isBase64 = /^[A-Za-z0-9+/]{8,}={0,2}$/.test(value) && /[a-z][A-Z].*[a-z][A-Z]/.test(value);
  return isLiteral(value) && (isUnlikeWord(value) || isBase64 || /^[A-Za-z]{20,}$/.test(value));
}

type Rule = [kind: string, pattern: RegExp, isSecret: (value: string) => boolean];

const RULES: Rule[] = [
  [
    "password in a URL",
    pattern(String.raw`:\/\/[^\s:/?#"'\x60[]{0,100}:${UP_TO_HOST}`),
    // `${USER:-admin}` has a colon of its own.
    (value) => isLiteral(value) && !/^-\w*\}/.test(value),
  ],
  ["token in a URL", /:\/\/(?<secret>[\w-]{16,200})(?::(?:x-oauth-basic|x)?)?@/dg, isToken],
  ["signed URL", /[?&;](?:sig|(?:X-\w{3,4}-)?Signature)=(?<secret>[\w%+/=~-]{20,})/dg, isToken],
  [
    "connection string",
    pattern(String.raw`(?:jdbc:oracle:\w{1,8}:|sqlplus )\w{1,100}\/${UP_TO_HOST}`),
    isLiteral,
  ],
  [
    "connection string",
    /(?<![\w-])\w{1,100}:(?<secret>[^\s"'`]{1,100})@(?:tcp|unix)\(/dg,
    isLiteral,
  ],
  // ODBC quotes with braces. Around a plain word they mark a placeholder.
  [
    "connection string",
    /;(?:pwd|password)=(?<secret>\{[^{}\n]{1,100}\})/dgi,
    (value) => isUnlikeWord(value.slice(1, -1)),
  ],
  [
    "authorization header",
    /authorization["'`*\]]{0,3} {0,3}(?:[:=,|]|=>)?[ \t"'“`*]{1,8}(?:(?:Basic|Bearer|Token|Bot|Api-?Key|Key|OAuth|Negotiate|NTLM|SSWS|Splunk|GenieKey) {1,3}(?:token=\W?)?)(?<secret>[\w.~+/=:|-]{6,})(?![<{$])/dgi,
    isHeaderValue,
  ],
  [
    "authorization header",
    /authorization["'`*\]]{0,3} {0,3}[:=][ \t"'“`*]{0,8}(?:[\w-]{1,20} )?(?<secret>[\w.~+/=-]{16,})/dgi,
    isToken,
  ],
  ["authorization header", /\bBearer {1,3}(?<secret>[\w.~+/=-]{16,})/dgi, isToken],
  [
    "authorization header",
    /(?:"auth": ?"|\b_auth ?= ?"?)(?<secret>[A-Za-z0-9+/=]{12,})/dg,
    isHeaderValue,
  ],
  [
    "cookie",
    /Cookie: (?:[^\s;]{1,200}; ){0,10}[\w.-]{0,30}(?:sess|sid|auth)[\w.-]{0,30}=(?<secret>[\w%.+/=-]{16,})/dgi,
    isToken,
  ],
  [
    "password in a command",
    pattern(
      String.raw`\bcurl\b${ARGUMENTS}(?:-[a-zA-Z]{0,5}[uU] {0,3}|--(?:proxy-)?user[ =])["'“]?[^\s:"'”]{0,100}["']?:${ARGUMENT}`,
    ),
    isLiteral,
  ],
  [
    "password in a command",
    pattern(
      String.raw`\bcurl\b${ARGUMENTS}(?:-u ?|--user[ =])(?<quote>["'])[^\s:"']{1,100}:(?<secret>[^"'\n]{1,200})\k<quote>`,
    ),
    isLiteral,
  ],
  [
    "token in a command",
    pattern(
      String.raw`\bcurl\b${ARGUMENTS}(?:-u ?|--user[ =])["']?(?<secret>[\w-]{16,200}):(?![^\s"'])`,
    ),
    isToken,
  ],
  [
    "password in a command",
    pattern(String.raw`\b(?:mysql(?:dump|admin|sh)?|mariadb)(?= )[^\n|;]{0,200}? -p${ARGUMENT}`),
    isLiteral,
  ],
  ["password in a command", pattern(String.raw`\bsshpass -p ?${ARGUMENT}`), isLiteral],
  [
    "password in a command",
    pattern(
      String.raw`\b(?:(?:docker|podman|az|oc|cf|registry) login|mongo(?:sh|dump|restore)?(?= [^a-z]| mongodb)|sqlcmd)\b[^\n|;&]{0,200}? -[pP] ${ARGUMENT}`,
    ),
    (value) => isLiteral(value) && !/^\d{1,5}(?::\d+)?$/.test(value),
  ],
  [
    "password in a command",
    pattern(String.raw`\bredis-cli\b[^\n|;]{0,200}? -a ${ARGUMENT}`),
    isLiteral,
  ],
  [
    "password in a command",
    pattern(String.raw`\bConvertTo-SecureString (?:-String )?(?=["'])${ARGUMENT}`),
    isLiteral,
  ],
  ...[
    String.raw`\bldap(?:search|add|modify|delete|whoami)\b[^\n|;]{0,200}? -w ${ARGUMENT}`,
    String.raw`\bhtpasswd -[a-zA-Z]{0,4}b[a-zA-Z]{0,4} \S{1,200} \S{1,100} ${ARGUMENT}`,
    String.raw`\b(?:smbclient|rpcclient|smbget|net (?:ads|rpc))\b[^\n|;]{0,200}? (?:-U ?|--user[ =])["']?[^\s%]{1,100}%${ARGUMENT}`,
    String.raw`\becho (?:-\w )?["']?[\w.-]{1,64}:(?<secret>[^\s"'|]{1,200})["']? ?\| ?(?:sudo )?chpasswd`,
    String.raw`\bchpasswd <<< ?["']?[\w.-]{1,64}:(?<secret>[^\s"']{1,200})`,
    String.raw`\bhttps? (?:-a|--auth) [^\s:]{1,100}:${ARGUMENT}`,
    String.raw`\becho (?:-n )?${ARGUMENT}["']? \| [^\n|]{0,200}--password-stdin`,
    String.raw`(?:\bauth ?= ?|BasicAuth)\(["'][^"'\n]{1,100}["'], ?(?=["'])${ARGUMENT}`,
  ].map((source): Rule => ["password in a command", pattern(source), isLiteral]),
  // Each of these can also start a sentence.
  ...[
    String.raw`\bnet user (?:"[^"\n]{1,64}"|[\w.$-]{1,64}) (?!\/)${ARGUMENT}`,
    String.raw`\bnet use [^\n]{0,200}?\/user:\S{1,100} (?!\/)${ARGUMENT}`,
    String.raw`(?:(?<=^|[\n\x60])[ \t]{0,8}|> |redis-cli )(?:AUTH|auth(?= \S{1,200}\s))(?: [a-z][\w-]{0,40}(?= \S))? ${ARGUMENT}(?=["']?(?:[\r\n\x60]|$))`,
  ].map(
    (source): Rule => [
      "password in a command",
      pattern(source),
      (value) => isLiteral(value) && isUnlikeWord(value),
    ],
  ),
  // A line of .pgpass: host, port, database, user and password.
  [
    "password",
    /(?<![^\s"'`])[\w.*-]{1,200}:(?:\d{4,5}|\*):[A-Za-z_*][\w.-]{0,63}:[A-Za-z_*][\w.@-]{0,99}:(?<secret>[^\s"'`]{1,200})/dg,
    (value) => isLiteral(value) && !/^[\da-f]{0,4}(?::[\da-f]{0,4})+$/i.test(value),
  ],
  [
    "password",
    /\b(?:login|credentials)\**:\** `?[\w.@-]{1,60}`? \/ `?(?<secret>[^\s`]{1,200})/dgi,
    (value) => isLiteral(value) && isUnlikeWord(value),
  ],
  [
    "password in a statement",
    pattern(
      String.raw`\b(?:IDENTIFIED (?:WITH \w{1,40} )?BY|(?:WITH|LOGIN|ENCRYPTED|(?:USER|ROLE) \w{1,64}) PASSWORD) (?=["'])${ARGUMENT}`,
      "i",
    ),
    isLiteral,
  ],
  [
    "password",
    /\bmachine \S{1,200}\s{1,9}login \S{1,100}\s{1,9}password (?<secret>\S+)/dg,
    isLiteral,
  ],
];

export function* findInCommands(text: string): Generator<Span> {
  for (const [kind, pattern, isSecret] of RULES) yield* spansOf(text, kind, pattern, isSecret);
}
