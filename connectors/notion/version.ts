import type { Access } from "../../src/core/access.js";
import { fingerprint } from "../../src/core/hash.js";
import type { Page } from "./api.js";
import { type Body, hasReaders, type Workspace } from "./body.js";
import { tagsOf, titleOf } from "./properties.js";

/** The minute to which an edit time is rounded down, and one more for a late write. */
const SETTLING_MS = 2 * 60_000;
const DAY_MS = 24 * 3_600_000;

/** Notion has no version numbers. These stand in for them; take them before reading the body. */
export interface Versions {
  /** Another edit may still get the same edit time, so only the text can tell. */
  recent: boolean;
  /** Follows the edit time, and renamed columns and options, which leave it alone. */
  own: string;
  /** For a page that borrows from others. It changes daily, and with who may read what. */
  borrowing: string;
}

export function versionsOf({ api, roots }: Workspace, page: Page, access: Access): Versions {
  const labels = [page.url, titleOf(page), tagsOf(page), Object.keys(page.properties).sort()];
  // The first root to get readers changes what any page may show of others.
  const own = `${page.last_edited_time}/${fingerprint(JSON.stringify([labels, hasReaders(roots)]))}`;
  const day = Math.floor(api.now / DAY_MS);
  return {
    recent: api.now < Date.parse(page.last_edited_time) + SETTLING_MS,
    own,
    borrowing: `${own}/${fingerprint(JSON.stringify([day, access, roots]))}`,
  };
}

export function versionOf({ recent, own, borrowing }: Versions, body: Body): string {
  if (recent) return `${own}/${fingerprint(JSON.stringify([body.markdown, body.anchors]))}`;
  return body.borrows ? borrowing : own;
}
