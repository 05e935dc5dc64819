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

export interface SearchOptions extends FilterOptions {
  query?: string[];
  maxCharacters?: number;
  explain?: boolean;
}

/** What searching and asking share. */
export function argumentsOf(
  options: SearchOptions,
): Filters & { queries?: string[]; max_characters?: number } {
  return { ...filtersOf(options), queries: options.query, max_characters: options.maxCharacters };
}
