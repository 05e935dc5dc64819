import type { Entry } from "../../src/core/document.js";
import { KbError } from "../../src/core/errors.js";
import type { Page } from "./api.js";
import { type Body, readBody } from "./body.js";
import { pageDiscussion } from "./comments.js";
import { digestOf, fileEntry, isRead, splitVersion } from "./files.js";
import type { Place, Ref } from "./tree.js";
import { type Versions, versionOf, versionsOf } from "./version.js";
import type { Workspace } from "./workspace.js";

/** What the index holds of one page. */
export interface Stored {
  version?: string;
  files: Entry[];
}

export interface Reading {
  /** Asked before a changed page is read for no other reason than to find what lies in it. */
  mayLookInside(): boolean;
  /** Takes a body that had to be read, so that `fetch` need not read it again. */
  keep(page: Page, versions: Versions, body: Body): void;
}

export interface PageEntries {
  own: Entry;
  files: Entry[];
  /** Known only if the page was read. */
  subpages: Ref[];
}

/** The entries of a page and its files, with as few requests as will do. */
export async function pageEntries(
  workspace: Workspace,
  page: Page,
  place: Place,
  stored: Stored,
  reading: Reading,
): Promise<PageEntries> {
  const { access, ancestors } = place;
  const entries = (version: string, body?: Body): PageEntries => ({
    own: { id: page.id, version, access, ancestors },
    files: (body?.uploads.filter(isRead) ?? stored.files).map((one) => fileEntry(one, page, place)),
    subpages: body?.subpages ?? [],
  });

  try {
    const discussion = await pageDiscussion(workspace, page);
    const versions = versionsOf(workspace, page, place, discussion);
    if (!versions.recent) {
      const { text, digest } = splitVersion(stored.version);
      const hasFiles = digest !== undefined || stored.files.length > 0;
      const isCurrent = text === versions.own || text === versions.borrowing;
      if (isCurrent && (!hasFiles || digest === digestOf(stored.files))) {
        return entries(stored.version as string);
      }
      if (!hasFiles && !reading.mayLookInside()) return entries(versions.own);
    }
    const body = await readBody(workspace, page, place, discussion);
    reading.keep(page, versions, body);
    return entries(versionOf(versions, body), body);
  } catch (error) {
    if (!(error instanceof KbError)) throw error;
    // No stored version equals this one, so `fetch` tries again and reports the page by itself.
    return entries(`${page.last_edited_time}/unread`);
  }
}
