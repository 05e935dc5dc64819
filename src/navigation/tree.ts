import { documentName } from "../core/document.js";
import type { CatalogueEntry as Page } from "../store/catalogue.js";
import { type Catalogue, indexBy, perCatalogue } from "./catalogue.js";

export interface Folder {
  /** What to give as `under`. */
  under: string;
  name: string;
  /** How many lie in it, at any depth. */
  documents: number;
}

/** All that lies under a source, a folder or a page. */
export interface Branch {
  under: string;
  /** How many names of these pages' paths lead to the branch. */
  depth: number;
  pages: Page[];
  /** The page that they lie under, if it is one. */
  parent?: Page;
}

/** A connector that gives no path may still have ids with folders in them. */
export function pathOf({ path, id }: Page): string[] {
  return path.length > 0 || !id.includes("/") ? path : id.split("/").slice(0, -1);
}

/** A slash in a title must not read as a step down. */
function step(name: string): string {
  return `${name.replaceAll("/", "%2F")}/`;
}

export function folderName(source: string, path: string[]): string {
  return documentName(source, path.map(step).join(""));
}

/** Every source and folder, by its `under`. */
export const foldersOf = perCatalogue((catalogue) => {
  const folders = new Map<string, Branch>();
  for (const page of catalogue) {
    const path = pathOf(page);
    let under = "";
    for (let depth = 0; depth <= path.length; depth++) {
      under += depth === 0 ? folderName(page.source, []) : step(path[depth - 1] as string);
      const folder = folders.get(under);
      if (folder) folder.pages.push(page);
      else folders.set(under, { under, depth, pages: [page] });
    }
  }
  return folders;
});

const descendantsOf = perCatalogue((catalogue) =>
  indexBy(catalogue, ({ source, ancestors }) => ancestors.map((id) => documentName(source, id))),
);

/** A page's descendants, or the folder that is named after its file, as `ops/` is after `ops.md`. */
export function branchBelow(catalogue: Catalogue, parent: Page): Branch {
  const path = pathOf(parent);
  const stem = /([^/]+?)(?: [0-9a-f]{32})?\.\w+$/.exec(parent.id)?.[1];
  const folder = stem && foldersOf(catalogue).get(folderName(parent.source, [...path, stem]));
  const pages = descendantsOf(catalogue).get(parent.document) ?? (folder ? folder.pages : []);
  return { under: parent.document, depth: path.length + 1, pages, parent };
}

export function hasChildren(catalogue: Catalogue, page: Page): boolean {
  return descendantsOf(catalogue).has(page.document);
}

/** What lies directly in a branch. A page whose parent the reader may not see moves up. */
export function childrenOf({ depth, pages }: Branch): { pages: Page[]; folders: Folder[] } {
  const names = new Set(pages.map(({ document }) => document));
  const isTop = ({ source, ancestors }: Page): boolean =>
    !ancestors.some((id) => names.has(documentName(source, id)));
  const deeper = indexBy(pages, (page) => pathOf(page).slice(depth, depth + 1));
  const folders = [...deeper].flatMap(([name, inside]) => {
    // Otherwise the name is the title of a page, which is listed itself.
    const top = inside.find(isTop);
    if (!top) return [];
    const under = folderName(top.source, pathOf(top).slice(0, depth + 1));
    return { under, name, documents: inside.length };
  });
  return { pages: pages.filter((page) => pathOf(page).length <= depth && isTop(page)), folders };
}
