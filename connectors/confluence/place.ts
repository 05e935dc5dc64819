import { OPEN } from "../../src/core/access.js";
import type { Entry } from "../../src/core/document.js";
import type { Page, Space, TreeNode } from "./edition.js";
import type { Permissions } from "./permissions.js";
import type { Tree } from "./tree.js";

/** The part of an entry that comes from where the page stands. */
export type Standing = Pick<Entry, "access" | "ancestors" | "warning">;

export interface Place {
  space: Space;
  /** The space's name, then a title for each of the ancestors. */
  path: string[];
  standing: Standing;
}

/** Without `permissions`, the page is open. */
export async function placeOf(
  page: Page,
  space: Space,
  tree: Tree,
  permissions: Permissions | undefined,
): Promise<Place> {
  const lineage = await tree.lineage(page);
  const { unreadable, ancestors: known } = lineage;
  const ancestors = [unreadable ?? [], known].flat().map(({ id }) => id);
  const verdict = (await permissions?.of(page, lineage)) ?? { access: OPEN };
  return {
    space,
    path: [space.name, ...(unreadable ? [""] : []), ...known.map(shownTitle)],
    standing: { ...verdict, ancestors },
  };
}

/** An attachment stands where its page does, one step down. */
export function below(page: Pick<Page, "id" | "title">, { space, path, standing }: Place): Place {
  const ancestors = [...(standing.ancestors ?? []), page.id];
  return { space, path: [...path, page.title], standing: { ...standing, ancestors } };
}

/** A draft's title has not been published. */
function shownTitle({ status, title }: TreeNode): string {
  return status === "draft" ? "" : title;
}
