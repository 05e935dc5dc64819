import type { Filters } from "../core/passage.js";

export interface GlobalOptions {
  config?: string;
  dir?: string;
  logLevel: string;
}

export interface ReadingOptions extends GlobalOptions {
  as?: string;
  json?: boolean;
}

export interface FilterOptions extends ReadingOptions {
  source?: string[];
  tag?: string[];
  updatedAfter?: string;
}

export function filtersOf({ source, tag, updatedAfter }: FilterOptions): Filters {
  return { sources: source, tags: tag, updated_after: updatedAfter };
}
