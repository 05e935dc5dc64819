import { unescape as percentDecoded } from "node:querystring";
import { FILE_TYPE_NAMES, isConvertible } from "../../src/convert/files.js";
import type { Entry } from "../../src/core/document.js";
import { fingerprint } from "../../src/core/hash.js";
import { extensionOf } from "../../src/kit/attachments.js";
import type { Block, Page } from "./api.js";
import { titleOf } from "./properties.js";
import type { Place } from "./tree.js";

/** A file that was uploaded to a page. Files that a page only links to are never fetched. */
export interface Upload {
  /** The page's id, a slash, and the id of its block or a fingerprint. */
  id: string;
  version: string;
  name: string;
  /** Signed, and good for an hour, so it is never stored. */
  address: string;
}

type Versioned = Pick<Entry, "id" | "version">;
type Content = { name?: string; type?: string; file?: { url: string } };

export function blockUpload(page: Page, place: Place, block: Block): Upload | undefined {
  if (block.type !== "file" && block.type !== "pdf") return undefined;
  return uploadOf(page, place, block.type === "file" ? block.file : block.pdf, block);
}

export function propertyUploads(page: Page, place: Place): Upload[] {
  return Object.values(page.properties)
    .flatMap((property) => (property.type === "files" ? property.files : []))
    .flatMap((content) => uploadOf(page, place, content) ?? []);
}

function uploadOf(page: Page, place: Place, content: Content, block?: Block): Upload | undefined {
  const address = content.file?.url;
  if (!address || !URL.canParse(address)) return undefined;
  // Each upload has a path of its own, which ends in its name. Only the query changes.
  const { pathname } = new URL(address);
  const uploadedAs = percentDecoded(pathname.slice(pathname.lastIndexOf("/") + 1));
  // A file can be given another name in Notion, with or without its extension.
  const name = [content.name ?? "", uploadedAs].find(isConvertible) ?? (content.name || uploadedAs);
  const facts = [name, pathname, block?.last_edited_time, page.url, titleOf(page), place.path];
  return {
    id: `${page.id}/${block?.id ?? fingerprint(pathname)}`,
    version: fingerprint(JSON.stringify(facts)),
    name,
    address,
  };
}

export function isRead({ name }: Upload): boolean {
  return isConvertible(name);
}

/** A file stands where its page does, one step down. */
export function fileEntry({ id, version }: Versioned, page: Page, place: Place): Entry {
  return { id, version, access: place.access, ancestors: [...place.ancestors, page.id] };
}

/**
 * Only a page's blocks tell which files it holds. So its version ends in a record of them, by
 * which a listing knows, without reading the page, whether the index has them all.
 */
export function withFiles(version: string, uploads: Upload[]): string {
  if (uploads.length === 0) return version;
  const unread = uploads.filter((one) => !isRead(one)).map(({ name }) => extensionOf(name));
  return [version, digestOf(uploads.filter(isRead)), ...unread].join("|");
}

/** Takes apart what `withFiles` made. `unread` has the type of each file that is not read. */
export function splitVersion(version = ""): { text?: string; digest?: string; unread: string[] } {
  const [text, digest, ...unread] = version.split("|");
  return { text, digest, unread };
}

/** It covers the known types, since a new one makes more files readable. */
export function digestOf(files: Versioned[]): string {
  const versions = new Set(files.map(({ id, version }) => `${id} ${version}`));
  return fingerprint(JSON.stringify([FILE_TYPE_NAMES, [...versions].sort()]));
}
