import type { Access } from "./access.js";

/** Narrows a search. It never widens what a reader sees. */
export interface Filters {
  sources?: string[];
  /** A document needs one of them. Letter case does not matter. */
  tags?: string[];
  /** ISO 8601. */
  updated_after?: string;
  /** A folder, as in `handbook:ops/`, or a document that has pages below it. */
  under?: string;
}

export interface Passage {
  /** Source name, colon, the connector's id. */
  document: string;
  source: string;
  title: string;
  headings: string[];
  url: string;
  lines: [number, number];
  /** A verbatim piece of those lines. */
  text: string;
  /** The header of a continued table, or the opening fence of a continued code block. */
  context?: string;
  /** Its section goes on after it. */
  continues?: true;
  updated_at: string;
  /** The document's folders, or its space and ancestors. */
  path?: string[];
  /** Set on a draft, deprecated or archived document. */
  outdated?: true;
  /** 0 to 1, higher is better. */
  score: number;
}

export interface Citation {
  n: number;
  document: string;
  title: string;
  url: string;
  lines: [number, number];
  /** Occurs verbatim in the passage. */
  quote: string;
}

/** What a row's access is decided by. Rows carry its hash. */
export interface Rule {
  source: string;
  /** The source's `readers` at the time of the sync, then the connector's own levels. */
  access: Access;
  /** Whether the source's own permissions were read. */
  inherited: boolean;
}

/** A document that a sync reports on. */
export interface Diagnostic {
  id: string;
  reason: string;
}
