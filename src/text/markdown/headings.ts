import { createParser, parsedPage, type Token } from "./parser.js";

export interface Heading {
  /** The first line is 1. */
  line: number;
  level: number;
  /** As rendered: without marks, link targets or HTML. */
  text: string;
  /** The anchor that its author gave it, as in `## Rotating a key {#rotate}`. */
  id?: string;
}

const inlineParser = createParser();

/** One line or paragraph as a reader sees it. */
export function renderedText(inline: string): string {
  const children = inlineParser.parseInline(inline, {})[0]?.children ?? [];
  return children.map(visibleText).join("").trim();
}

function visibleText(token: Token): string {
  if (token.type === "softbreak" || token.type === "hardbreak") return " ";
  return token.type === "html_inline" || token.type === "image" ? "" : token.content;
}

export function headingsOf(markdown: string): Heading[] {
  const { tokens } = parsedPage(markdown);
  return tokens.flatMap((token, index) => {
    if (token.type !== "heading_open" || !token.map) return [];
    const level = Number(token.tag.slice(1));
    return { line: token.map[0] + 1, level, ...headingText(tokens[index + 1]?.content ?? "") };
  });
}

/** `{#id}`, also with classes and in Kramdown's and MDX's spellings. */
const HEADING_ATTRIBUTES = /\\?\{(?::|\/\*)? *([#.][^{}]{1,200}?)(?:\*\/)?\\?\}\s*$/;

export function headingText(inline: string): Pick<Heading, "text" | "id"> {
  const attributes = HEADING_ATTRIBUTES.exec(inline);
  const text = renderedText(inline.slice(0, attributes?.index));
  const id = /(?:^|\s)#(\S+)/.exec(attributes?.[1] ?? "")?.[1];
  return id ? { text, id } : { text };
}

export function unescapeEntities(text: string): string {
  return text.replace(/&#?\w{1,32};/g, (entity) => inlineParser.utils.unescapeAll(entity));
}
