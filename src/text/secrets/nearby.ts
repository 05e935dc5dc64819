// Random-looking values near a word for a credential, whatever the sentence or command around them.
import { isBlanked, isRandom, JUDGED_LENGTH, type Span } from "./values.js";

const CUE =
  /pass(?:word|wd|wort|phrase|code)|pgpass|\bpwd?\b|\bpsk\b|(?<!:)secrets?(?![a-z])|credential|(?<!starting-|next-)\btoken\b|api[ _-]?key|auth\b|\b(?:log|sign)(?:s|ged|ed)?[ -]?(?:in|on)\b|密码|口令|密钥|пароль|contraseña|kennwort|mot de passe|パスワード/gi;
const CHARACTERS_BEFORE = 50;
const CHARACTERS_AFTER = 100;
const LONGEST_PASSWORD = 30;
const VALUE = /[\w!#$%&*+?@^~/.-]+={0,2}/g;
/** What stands before a value that names something, is public, or ends a block of Base64. */
const NO_SECRET =
  /(?:(?<![a-z])(?:id|arn|crn|name|version|commit|sha\d*|hash|checksum|etag|fingerprint|serial|ssid|nonce)|[a-z](?:Id|ID|Name)|:\/\/\S*|\]\(\S*|[a-z\d+/]{30}(?=\r?\n))\W{0,6}$/i;

export function* findNearCues(text: string): Generator<Span> {
  let done = 0;
  for (const { 0: cue, index } of text.matchAll(CUE)) {
    const earliest = Math.max(index - CHARACTERS_BEFORE, 0);
    const from = Math.max(done, earliest + text.slice(earliest, index).lastIndexOf("\n") + 1);
    const to = index + cue.length + CHARACTERS_AFTER;
    for (const found of text.slice(from, to + JUDGED_LENGTH).matchAll(VALUE)) {
      const at = from + found.index;
      if (at >= to) break;
      done = at + found[0].length;
      // Marks of emphasis and the end of a sentence are no part of it.
      const [, marks = "", value = ""] = /^([*_]*)(.*?)[*_.]*$/.exec(found[0]) ?? [];
      const start = at + marks.length;
      const isCut = at === from && /[\w-]/.test(text.charAt(from - 1));
      // A long value on a line of its own is as often a certificate or some other encoded data.
      const isFar = value.length > LONGEST_PASSWORD && text.slice(index, start).includes("\n");
      if (isCut || isFar || !isRandom(value) || isBlanked(value)) continue;
      if (NO_SECRET.test(text.slice(Math.max(start - 200, 0), start))) continue;
      yield { kind: "password", start, end: start + value.length };
    }
  }
}
