import type { Access } from "./access.js";

/** A document without its body. */
export interface Entry {
  /** Stable: a page id or a relative path, never a URL or a title. */
  id: string;
  /** Changes whenever the text, title, URL or tags do. A change of access need not change it. */
  version: string;
  /** The source's own rule. The `readers` of kb.yaml are added to it by the sync. */
  access: Access;
  /**
   * Ids of the pages and folders that it takes its access or its place from, topmost first. When a
   * webhook names one of them and it turns out moved, restricted or gone, this one is read again.
   */
  ancestors?: string[];
  /** Something the operator should know, such as a rule that could not be read. */
  warning?: string;
}

/** From this line of `markdown` on (the first is 1), citations link to `url`. */
export interface Anchor {
  line: number;
  url: string;
}

export interface Document extends Entry {
  title: string;
  url: string;
  markdown: string;
  /** In order of line. */
  anchors: Anchor[];
  tags: string[];
  /** ISO 8601. */
  updatedAt: string;
}

/** The name by which callers know a document. */
export function documentName(source: string, id: string): string {
  return `${source}:${id}`;
}

/** Line numbers must mean the same to the parser, the store and the reader. */
export function withUnixNewlines(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}
