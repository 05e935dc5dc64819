import { fingerprint } from "../../src/core/hash.js";
import type { Page } from "./api.js";
import { type Body, hasReaders } from "./body.js";
import type { Discussion } from "./comments.js";
import { withFiles } from "./files.js";
import { tagsOf, titleOf } from "./properties.js";
import { plainText } from "./rich-text.js";
import type { Place } from "./tree.js";
import type { Workspace } from "./workspace.js";

/** The minute to which an edit time is rounded down, and one more for a late write. */
const SETTLING_MS = 2 * 60_000;
const DAY_MS = 24 * 3_600_000;

/** Notion has no version numbers. These stand in for them; take them before reading the body. */
export interface Versions {
  /** Another edit may still get the same edit time, so only the text can tell. */
  recent: boolean;
  /** Follows the edit time and what leaves it alone: renamed columns and ancestors, and comments. */
  own: string;
  /** For a page that borrows from others. It changes daily, and with who may read what. */
  borrowing: string;
}

export function versionsOf(
  { api, options }: Workspace,
  page: Page,
  { access, path }: Place,
  discussion: Discussion,
): Versions {
  const { roots, comments, files } = options;
  const labels = [page.url, titleOf(page), tagsOf(page), Object.keys(page.properties).sort()];
  const remarks = discussion.comments.map(({ rich_text }) => plainText(rich_text));
  // The first root to get readers changes what any page may show of others.
  const rest = [labels, path, remarks, hasReaders(roots), comments, files];
  const own = `${page.last_edited_time}/${fingerprint(JSON.stringify(rest))}`;
  const day = Math.floor(api.now / DAY_MS);
  return {
    recent: api.now < Date.parse(page.last_edited_time) + SETTLING_MS,
    own,
    borrowing: `${own}/${fingerprint(JSON.stringify([day, access, roots]))}`,
  };
}

export function versionOf(versions: Versions, body: Body): string {
  return withFiles(textVersion(versions, body), body.uploads);
}

function textVersion({ recent, own, borrowing }: Versions, body: Body): string {
  if (recent)
    return `${own}/${fingerprint(JSON.stringify([body.markdown, body.anchors, body.links]))}`;
  return body.borrows ? borrowing : own;
}
