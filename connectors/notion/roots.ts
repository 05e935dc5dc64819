import { KbError } from "../../src/core/errors.js";
import type { Api, Database, Page } from "./api.js";
import type { Root } from "./options.js";

const HOW_TO_SHARE = "In Notion, open the page's menu, choose Connections and add the connection.";

/** A root that cannot be read fails the source: a mistyped id must not look like an empty tree. */
export async function retrieveRoot(api: Api, { page: id }: Root): Promise<Page | Database> {
  const root = (await api.page(id)) ?? (await api.database(id));
  if (root) return root;
  throw new KbError(
    `The root ${id} does not exist, or is not shared with the connection. ${HOW_TO_SHARE} ` +
      "If the page is gone, take it out of `roots`.",
  );
}

export function nothingShared(): KbError {
  return new KbError(`No page is shared with the connection. ${HOW_TO_SHARE}`);
}
