import type { Rule } from "../core/passage.js";
import type { Amounts } from "../text/page-languages.js";
import { type Place, shownPath } from "./place.js";
import type { Row } from "./rows.js";

/** What a listing knows of a document. */
export interface CatalogueEntry {
  document: string;
  source: string;
  id: string;
  title: string;
  url: string;
  /** Milliseconds since 1970. */
  updated_at: number;
  tags: string[];
  path: string[];
  /** Ids, topmost first. Some may be of pages that the reader may not see. */
  ancestors: string[];
  aliases: string[];
  outdated: boolean;
  languages: Amounts;
}

export const CATALOGUE_COLUMNS = ["document", "source", "title", "url", "updated_at", "ancestors"];

type Summary = Place & { tags: string[]; aliases?: string[]; languages?: Amounts };

export function toCatalogueEntry(row: Row, permits: (rule: Rule) => boolean): CatalogueEntry {
  const { document, source, title, url, updated_at, ancestors } = row;
  const summary: Summary = JSON.parse(row.summary ?? row.details);
  return {
    document,
    source,
    id: document.slice(source.length + 1),
    title,
    url,
    updated_at,
    tags: summary.tags,
    path: shownPath(summary, permits),
    ancestors,
    aliases: summary.aliases ?? [],
    outdated: summary.outdated ?? false,
    languages: summary.languages ?? {},
  };
}
