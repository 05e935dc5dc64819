import type { CatalogueEntry } from "../../store/catalogue.js";

/** A page as the reports name it. */
export interface ReportedPage {
  document: string;
  title: string;
  url: string;
  updated_at: string;
}

export function reportedPage({ document, title, url, updated_at }: CatalogueEntry): ReportedPage {
  return { document, title, url, updated_at: new Date(updated_at).toISOString() };
}
