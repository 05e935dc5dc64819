import type { Document, Properties } from "../../../core/document.js";
import { findBlock, parseFields } from "./block.js";
import { descriptiveLines } from "./descriptive-lines.js";
import { propertiesOf } from "./properties.js";

export interface SplitPage extends Pick<Document, "markdown" | "frontMatterLines" | "warning"> {
  /** The page with empty lines in place of its front matter. */
  body: string;
  properties: Properties;
  /** Every key of the front matter, in lower case. */
  keys: string[];
}

/** In `markdown`, the lines of front matter that describe the page stay, and the rest are empty. */
export function splitFrontMatter(text: string): SplitPage {
  const plain: SplitPage = { markdown: text, body: text, properties: {}, keys: [] };
  const block = findBlock(text);
  if (!block) return plain;
  const fields = parseFields(block);
  if (typeof fields === "string") {
    // Dashes with no key after them are a rule above ordinary text.
    const hasKeys = /^\s*[\w-]+[ \t]*[:=]/.test(block.source);
    return hasKeys ? { ...plain, warning: `Its front matter is read as text: ${fields}.` } : plain;
  }
  const properties = propertiesOf(fields);
  const head = descriptiveLines(block, properties);
  const rest = text.slice(block.raw.length);
  return {
    markdown: head + rest,
    body: head.replace(/[^\n]+/g, "") + rest,
    frontMatterLines: head.split("\n").length,
    properties,
    keys: fields.map(([key]) => key.toLowerCase()),
  };
}
