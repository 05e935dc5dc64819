import MarkdownIt from "markdown-it";
import { parsedPage } from "../../src/text/markdown/parser.js";

const TAG = /(?<=^|\s)#([\p{L}\p{N}_][\p{L}\p{M}\p{N}_/-]{0,99})/gu;
/** Issue numbers and colours. Words such as "face" and "decade" are hexadecimal too. */
const NO_TAG =
  /^(?:[\d/-]+|(?=.*\d)(?:[\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})|([a-f])\1\1|(?:([a-f])\2){3})$/i;
const CHAT = /\b(?:slack|discord|mattermost|irc|channels?)\b/i;
const BEFORE_CHANNEL = /\b(?:in|into|on|to|at|via|from|join|ask|ping|the|or)\s+$/i;

/** Without `text_join`, an escaped `\#` stays apart from the word after it. */
const parser = new MarkdownIt({ html: true }).disable("text_join");

/**
 * Obsidian's `#tags`. Outside a vault the same spelling names chat channels, so there a tag within
 * a sentence counts only if nothing suggests one.
 */
export function inlineTags(markdown: string, inVault: boolean): string[] {
  if (markdown.search(TAG) < 0) return [];
  const mentionsChat = CHAT.test(markdown);

  function tagsOfLine(line: string): string[] {
    const isTagLine = /^\s*(?:tags?:)?[\s,]*$/i.test(line.replace(TAG, "").trim());
    const matches = [...line.matchAll(TAG)].filter(({ index, 0: tag }) => {
      if (inVault || isTagLine || tag.includes("/")) return true;
      return !mentionsChat && !BEFORE_CHANNEL.test(line.slice(Math.max(0, index - 12), index));
    });
    return matches.map(([tag]) => tag.slice(1)).filter((tag) => !NO_TAG.test(tag));
  }

  return parsedPage(markdown).tokens.flatMap(({ type, content, level }) => {
    if (type !== "inline" || !content.includes("#")) return [];
    // A list or table of channels has one alone on each line.
    if (level > 1 && mentionsChat && !inVault) return [];
    return proseOf(content).split("\n").flatMap(tagsOfLine);
  });
}

/** With a mark in place of code, links and HTML. */
function proseOf(inline: string): string {
  const tokens = parser.parseInline(inline, {})[0]?.children ?? [];
  let inLink = false;
  const parts = tokens.map(({ type, content }) => {
    if (type === "link_open" || type === "link_close") inLink = type === "link_open";
    if (type === "softbreak" || type === "hardbreak") return "\n";
    return type === "text" && !inLink ? content : "\uFFFC";
  });
  return parts.join("");
}
