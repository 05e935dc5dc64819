import type { Catalogue } from "./catalogue.js";
import { type TagCount, tagsOf } from "./tags.js";
import { childrenOf, type Folder, folderName, foldersOf } from "./tree.js";

const MOST_FOLDERS = 20;
const MOST_TAGS = 15;

/** A source's largest top folders and commonest tags, counted over what the reader may see. */
export function overviewOf(
  catalogue: Catalogue,
  source: string,
): { folders: Folder[]; tags: TagCount[] } {
  const root = foldersOf(catalogue).get(folderName(source, []));
  if (!root) return { folders: [], tags: [] };
  const folders = childrenOf(root).folders.sort((a, b) => b.documents - a.documents);
  return { folders: folders.slice(0, MOST_FOLDERS), tags: tagsOf(root.pages).slice(0, MOST_TAGS) };
}
