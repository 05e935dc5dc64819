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
  under?: string;
  updatedAfter?: string;
}

export function filtersOf({ source, tag, under, updatedAfter }: FilterOptions): Filters {
  return { sources: source, tags: tag, under, updated_after: updatedAfter };
}
