import type { StateInline } from "markdown-it";

/** `[[Page#Heading|label]]`. Not after a backslash, and not `[[1]](url)`, which is a Markdown link. */
export const WIKILINK = /(?<!\\)\[\[(?<inside>[^[\]\n]{1,500})\]\](?!\()/g;

const HERE = new RegExp(`(?<embed>!?)${WIKILINK.source}`, "y");

/** What lies between the bars, the target first. In a table the bar is written with a backslash. */
export function partsOf(wikilink: string): string[] {
  const inside = wikilink.replace(/^!?\[\[|\]\]$/g, "");
  return inside.split(/\\?\|/).map((part) => part.trim());
}

export function isWikilink(text: string): boolean {
  return /^!?\[\[.*\]\]$/s.test(text);
}

/** Gives a `wikilink` token with its label and its `href` as written, or a `wikifile` for an embedded file. */
export function wikilinkRule(state: StateInline, silent: boolean): boolean {
  HERE.lastIndex = state.pos;
  const match = HERE.exec(state.src);
  const { embed, inside = "" } = match?.groups ?? {};
  // A shell's test or a nested list.
  if (!match || /^[\s"',$|]/.test(inside)) return false;
  state.pos += match[0].length;
  if (silent) return true;
  const [target = "", label = target] = partsOf(inside);
  const isFile = embed && /\.\w{3,4}$/.test(target);
  const token = state.push(isFile ? "wikifile" : "wikilink", "a", 0);
  token.markup = match[0];
  token.info = target;
  if (isFile) return true;
  token.content = label;
  token.attrSet("href", `[[${inside.replace("\\|", "|")}]]`);
  return true;
}
