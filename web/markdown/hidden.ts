import { type Hidden, hiddenIn, shownMarkdown } from "../../src/text/markdown/shown.js";
import { parser } from "./parser.js";

const EMBEDDED_PICTURE = /^!\[([^\]]*)\]|^<img\b(?:[^<>]*?\salt=["']([^"']*))?/;
const TEMPLATE_PICTURE = /["']([^"'\s]{1,500}\.(?:png|jpe?g|gif|svg|webp))["']/i;

/** Leaves out what the index leaves out: comments and template tags. Lines keep their numbers. */
export function withoutHidden(markdown: string): string {
  const hidden = hiddenIn(markdown).flatMap((span): Hidden[] => {
    const written = markdown.slice(span.start, span.end);
    // These mark a boxed note, which the parser draws.
    if (/^\s*:::/.test(written)) return [];
    return [{ ...span, shown: pictureIn(written, span) + span.shown }];
  });
  return shownMarkdown(markdown, hidden);
}

/** A picture has no words for the index, but the reader marks its place. */
function pictureIn(written: string, { isTag }: Hidden): string {
  const { escapeHtml } = parser.utils;
  const embedded = EMBEDDED_PICTURE.exec(written);
  if (embedded) return `<img alt="${escapeHtml(embedded[1] ?? embedded[2] ?? "")}">`;
  // A tag that gives words may stand for a link's target, where a picture would break the link.
  const isFigure = isTag && /^\{(?:%|\{[<%])-? *(?:figure|image|img|include)\b/.test(written);
  const file = isFigure && TEMPLATE_PICTURE.exec(written)?.[1];
  return file ? `<img src="${escapeHtml(file)}"> ` : "";
}
