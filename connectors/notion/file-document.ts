import { MAX_FILE_BYTES } from "../../src/convert/files.js";
import type { Document } from "../../src/core/document.js";
import { readAttachment } from "../../src/kit/attachments.js";
import { HttpClient } from "../../src/system/http.js";
import type { Block, Page } from "./api.js";
import type { Authors } from "./authors.js";
import { UNTITLED } from "./body.js";
import { blockUpload, fileEntry, isRead, propertyUploads } from "./files.js";
import { parseId, undashed } from "./ids.js";
import { titleOf } from "./properties.js";
import type { Place } from "./tree.js";
import type { Workspace } from "./workspace.js";

/** One of a page's files. Null if the page no longer holds it. */
export async function fileDocument(
  workspace: Workspace,
  authors: Authors,
  page: Page,
  place: Place,
  id: string,
): Promise<Document | null> {
  const key = id.slice(page.id.length + 1);
  const block = parseId(key) === key ? await blockIn(workspace, page, key) : undefined;
  const upload = block
    ? blockUpload(page, place, block)
    : propertyUploads(page, place).find((one) => one.id === id);
  if (!upload || !isRead(upload)) return null;

  const url = block ? `${page.url}#${undashed(block.id)}` : page.url;
  const { name, address } = upload;
  // Files lie on another host, which must not be sent the token.
  const http = new HttpClient({ origin: address, maxBodyBytes: MAX_FILE_BYTES });
  const download = { http, address, signal: workspace.signal };
  const { markdown, author, warning } = await readAttachment({ name, url }, download);
  return {
    ...fileEntry(upload, page, place),
    ...(warning && { warning }),
    title: upload.name,
    url,
    markdown,
    // Notion has no address for a place inside a file.
    anchors: [],
    tags: [],
    updatedAt: (block ?? page).last_edited_time,
    path: [...place.path, titleOf(page) || UNTITLED],
    author: author ?? (block && (await authors.of(workspace.api, block))),
  };
}

/** A block that has moved to another page has that page's readers, and is no longer this one's. */
async function blockIn(
  { api, tree }: Workspace,
  page: Page,
  id: string,
): Promise<Block | undefined> {
  const block = await api.block(id);
  if (!block) return undefined;
  tree.add(block);
  const place = await tree.locate(api, block);
  return place?.ancestors.findLast((one) => tree.hasPage(one)) === page.id ? block : undefined;
}
