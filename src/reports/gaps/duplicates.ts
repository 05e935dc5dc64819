import { bodyOf } from "../../core/document.js";
import { type Catalogue, perCatalogue } from "../../navigation/catalogue.js";
import type { CatalogueEntry as Page } from "../../store/catalogue.js";
import type { Scope } from "../../store/scope.js";
import { plainText } from "../../text/markdown/plain-text.js";
import { differingNumbers } from "./differences.js";
import { type ReportedPage, reportedPage } from "./page.js";
import { groupSimilar, type Signature, signatureOf } from "./similar.js";

export interface Statement {
  document: string;
  sentence: string;
}

export interface DuplicateGroup {
  /** The newest first. */
  pages: ReportedPage[];
  /** Sentences that say the same with another number. `newer` is from the newest page. */
  differences: { newer: Statement; older: Statement }[];
}

const PAGES_AT_ONCE = 200;
const MOST_PAGES_COMPARED = 10;
const MOST_DIFFERENCES = 10;

/** Groups of pages with nearly the same words, the largest first, and the newest first in each. */
export const findDuplicates = perCatalogue(async (catalogue, scope: Scope): Promise<Page[][]> => {
  const signatures = new Map<Page, Signature>();
  for (let start = 0; start < catalogue.length; start += PAGES_AT_ONCE) {
    const batch = catalogue.slice(start, start + PAGES_AT_ONCE);
    for (const [page, text] of await textsOf(batch, scope)) {
      const signature = signatureOf(text);
      if (signature) signatures.set(page, signature);
    }
  }
  return groupSimilar(signatures)
    .map((pages) => pages.sort((a, b) => b.updated_at - a.updated_at))
    .sort((a, b) => b.length - a.length);
});

export async function withDifferences(groups: Page[][], scope: Scope): Promise<DuplicateGroup[]> {
  const found: DuplicateGroup[] = [];
  for (const pages of groups) {
    const [newest, ...others] = await textsOf(pages.slice(0, MOST_PAGES_COMPARED), scope);
    if (!newest) continue;
    const differences = others.flatMap(([page, text]) =>
      differingNumbers(newest[1], text).map(([newer, older]) => ({
        newer: { document: newest[0].document, sentence: newer },
        older: { document: page.document, sentence: older },
      })),
    );
    found.push({
      pages: pages.map(reportedPage),
      differences: differences.slice(0, MOST_DIFFERENCES),
    });
  }
  return found;
}

/** What a reader sees of each page, in the order given. */
async function textsOf(pages: Catalogue, scope: Scope): Promise<[Page, string][]> {
  const stored = await scope.documents(pages.map(({ document }) => document));
  const byName = new Map(stored.map((one) => [one.document, one]));
  return pages.map((page) => {
    const body = bodyOf(byName.get(page.document) ?? { markdown: "" });
    return [page, plainText(body.replace(WRAPPED_LINE, " "))];
  });
}

/** A line break within a sentence. Two copies of a page are often wrapped at different widths. */
const WRAPPED_LINE = /(?<=[\p{L}\p{N},])(?<!^#.{0,200})\n(?=[\p{L}(]|\d+ )/gmu;
