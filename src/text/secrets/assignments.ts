// Values that are assigned to a name that says password, secret, token or key.
import { KEYWORD, type Name, readName } from "./names.js";
import {
  isAddress,
  isCode,
  isGenerated,
  isPlaceholder,
  isUnlikeWord,
  JUDGED_LENGTH,
  type Span,
} from "./values.js";

/**
 * How firmly the text around a value says that it is one. `literal`: in quotes, or as in `NAME=value`.
 * `setting`: alone after its name. `prose`: it may be the next word of a sentence.
 */
export type Setting = "literal" | "setting" | "prose";

/** The whole name around a keyword. `aws configure` and labels write some with spaces. */
const NAME = new RegExp(
  String.raw`(?:${KEYWORD.source})(?<=(?<name>(?:(?:secret access|secret|api|access|license|private|client|mot de) )?[\w.\p{L}-]{1,60}))(?<rest>[\w-]{0,40})`,
  "giu",
);

/** What may stand between a name and its value. */
const SEPARATORS = [
  // `name="Password" value="…"`, and the same as two lines of YAML or two members of JSON.
  String.raw`(?<pair>["']?,?\s{1,40}["']?value["']? ?[:=] ?)`,
  // `put("password", "…")` and `setPassword("…")`.
  String.raw`(?<argument>["'], ?|\()(?=["'][^\n"']{1,120}["']\))`,
  // The next cell of an HTML table.
  String.raw`:?<\/t[dh]>\s{0,40}<td>`,
  // On the next line, or in the code block that follows.
  String.raw`(?<below>\*{0,2}:\*{0,2}(?: [|>]-?)?\s{0,3}\n(?:\s{0,20}\x60{3}\w{0,10}\r?\n)?[ \t]{0,40})(?=[^\s:=]{1,200}={0,2}\r?(?:\n|$))`,
  // Alone under a heading.
  String.raw`(?<heading>(?<=(?:^|\n)(?:#{1,6} |\*\*)[^\n]{1,60})\*{0,2}\s{0,3}\n(?:[=-]{3,80})?(?:\s{0,20}\x60{3}\w{0,10})?\s{0,40})(?=[^\s:=]{1,200}={0,2}\r?(?:\n|$))`,
  // After closing quotes or bold marks, a type, the default that a prompt shows, or "for the VPN".
  String.raw`["'”\x60*\]]{0,3}(?:: ?(?:string|str)(?= ?=)| \[[\w*]{1,40}\]| \([\w -]{1,30}\)|(?<of> for [\w@' .-]{1,40}))?[ \t]{0,40}(?<sign>:=|=>|=(?![=~])|:(?!:)|：)(?:(?:[*_]{1,2}|<\/(?:b|strong)>)(?=\s))?[ \t\u00a0]{0,40}`,
  String.raw`(?<element>>)(?=[^<\n]{1,200}<\/)`,
  String.raw`[\x60*]{0,2}(?: for [\w@' .-]{1,40}?)? (?:is(?: now)?:?|[-–—]) |[是为] ?`,
  "(?<space>[ \t]{1,8})",
];
const SEPARATOR = new RegExp(SEPARATORS.join("|"), "y");

const QUOTED =
  /^(?:[bNru]?"([^"\n]*)"|[bNru]?'([^'\n]*)'|`([^`\s]*)`|“([^“”\n]*)”|‘([^‘’\n]*)’|<(?:code|b|strong|kbd)>([^<\s]*)<|\*\*([^*\s]+)\*\*)/d;
/** `&`, `;` and `,` end a value only where another setting follows, as passwords have them too. */
const VALUE_END = /[\s"`”，。；）]|'(?!\w)|<\/|<br|[&;,](?=[\w .-]{1,40}=|amp;)|\\n|$/;
const LINE_END = /^[.,;]?(?:["'`]|[ \t]*(?:$|[\r\n|]|#|\/\/|<))/;

/** Answers to "Password:" that are no password. */
const DESCRIPTION =
  /^(?:true|false|yes|no|on|off|none|null|nil|undefined|n\/a|empty|blank|same|default|optional|mandatory|hidden|unknown|auto|random|strong|weak|never|always|any|str|string|text|bool(?:ean)?|int(?:eger)?|number|bytes|object|varchar|(?:secret|secure)str(?:ing)?|value|here|below|above|vault|keychain|bitwarden|lastpass|keepass|[a-z-]{3,}(?:ed|ly))\??$/i;

export function* findAssignments(text: string): Generator<Span> {
  let done = 0;
  for (const match of text.matchAll(NAME)) {
    if (match.index < done) continue;
    SEPARATOR.lastIndex = match.index + match[0].length;
    const separator = SEPARATOR.exec(text);
    const written = `${match.groups?.name}${match.groups?.rest}`;
    const name = separator && readName(written);
    if (!name) continue;

    const at = SEPARATOR.lastIndex;
    const value = valueAt(text.slice(at, at + JUDGED_LENGTH));
    const before = text.slice(Math.max(match.index - 80, 0), match.index);
    const setting = settingOf(before, written, separator, value);
    if (!setting || !isCredential(name, value.text, setting)) continue;
    const { start, text: whole } = valueAt(text.slice(at));
    done = at + start + whole.length;
    yield { kind: name.kind, start: at + start, end: done };
  }
}

interface Value {
  start: number;
  text: string;
  isQuoted: boolean;
  /** Nothing but a comment follows it on its line. */
  isLast: boolean;
}

function valueAt(text: string): Value {
  const quoted = QUOTED.exec(text)?.indices?.slice(1).find(Boolean);
  if (quoted) {
    // In `input("Password: ")` the quote closes a string, and opens none.
    const value = /^[\s),;+.\]]/.test(text.slice(quoted[0])) ? "" : text.slice(...quoted);
    return { start: quoted[0], text: value, isQuoted: true, isLast: true };
  }
  const start = /^["'`“]/.test(text) ? 1 : 0;
  let end = start + text.slice(start).search(VALUE_END);
  // A placeholder with spaces in it, or ODBC's `{value}`, keeps its closing mark.
  const closers = /^[[{(]/.test(text) ? ".,;" : ".,;:)}]";
  while (end > start && closers.includes(text.charAt(end - 1)) && !text.endsWith("...", end)) end--;
  const isLast = LINE_END.test(text.slice(end));
  return { start, text: text.slice(start, end), isQuoted: false, isLast };
}

function settingOf(
  before: string,
  name: string,
  separator: RegExpExecArray,
  { text, isQuoted, isLast }: Value,
): Setting | undefined {
  const { sign, pair, argument, below, element, space, of } = separator.groups ?? {};
  // `arn:…:secret:name`, `${PASSWORD:-}` and `https://token:…@`, which has a rule of its own.
  if (separator[0] === ":" && /[:/{][\w.-]*$/.test(before) && !isQuoted) return undefined;
  if (!isQuoted && isCode(text)) return undefined;
  if (pair || element) return "literal";
  // An argument as often names a credential as holds one, and the next line may start a list.
  if ((argument || below) && /^[\w-]*[_-][\w-]*$/.test(text) && !isGenerated(text))
    return undefined;
  // A flag, a line of a Dockerfile or of redis.conf, or "with password …".
  if (space) {
    const isOneArgument = /^[^-\s]\S*$/.test(text);
    const isOption = /^-|_|^(?:requirepass|masterauth|bindpw|rootpw)$/.test(name);
    const isGiven = /^password$/i.test(name) && /\b(?:with|using|and) (?:the )?$/.test(before);
    return isOneArgument && (isOption || isGiven) ? "prose" : undefined;
  }
  if (!sign || of) return "prose";
  const startsLine = /(?:^|[\n|>])[\s>*+\d."'`-]*(?:[\w-]+ )?[\w.-]*$/.test(before);
  if (isQuoted)
    return startsLine || !/^:\s/.test(separator[0]) || /[{,] ?[\w.-]*$/.test(before)
      ? "literal"
      : "prose";
  // In a program, `password=value` passes a variable.
  if (separator[0] === "=") return /[(,]\s*[\w.]*$/.test(before) ? "prose" : "literal";
  return isLast && startsLine ? "setting" : "prose";
}

export function isCredential({ kind, isCertain }: Name, value: string, setting: Setting): boolean {
  if (value.length < 4 || isPlaceholder(value) || isAddress(value)) return false;
  if (isGenerated(value)) return true;
  const isOneWord = !/\s/.test(value);
  const isUnusual = isOneWord && isUnlikeWord(value);
  // Names of things, such as `prod-db-2`, are far more often assigned to these than credentials are.
  const isSlug = /^[a-z\d]+(?:[-_./:][a-z\d]+)+$/.test(value);
  if (kind === "token") {
    if (!isCertain) return false;
    const isLong = setting !== "prose" && /^[A-Za-z\d]{20,}$/.test(value);
    return isLong || (isUnusual && value.length >= 10 && (!isSlug || /\d{3}/.test(value)));
  }
  if (!isCertain) return isUnusual && !isSlug;
  if (setting === "prose") return isUnusual || /^\d{6,}$/.test(value);
  if (DESCRIPTION.test(value) || /^\d{1,3}[-–+]\d*$|\]\(|\p{Script=Han}/u.test(value)) return false;
  if (setting === "literal") return true;
  // `userInput` and `user_input` are variables.
  const isVariable = /^[a-z]+(?:[A-Z][a-z]+|_[a-z]+)$/.test(value);
  return (
    isUnusual ||
    (!isVariable && /^[A-Za-z\d_-]+$/.test(value) && !/^\d+[a-z-]|^1Password$/.test(value))
  );
}
