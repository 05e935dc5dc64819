import { KbError } from "../../src/core/errors.js";
import { paginate } from "../../src/kit/paginate.js";
import { NotionError } from "./errors.js";

interface List<Item> {
  results: Item[];
  has_more: boolean;
  next_cursor: string | null;
  request_status?: { type: string };
}

export type ListReader<Item> = (cursor?: string) => Promise<List<Item>>;

export interface Results<Item> {
  items: Item[];
  /** Why there may be more: Notion stopped at 10,000 results, or refused its own cursor. */
  cut?: "limit" | "cursor";
}

/** Reads a list as far as Notion lets it be read. */
export async function readList<Item>(read: ListReader<Item>): Promise<Results<Item>> {
  const results: Results<Item> = { items: [] };
  const items = paginate(async (cursor) => {
    let list: List<Item>;
    try {
      list = await read(cursor);
    } catch (error) {
      // The same request passed without the cursor, so the cursor is what is invalid.
      if (!(cursor && error instanceof NotionError && error.code === "validation_error"))
        throw error;
      results.cut = "cursor";
      return { items: [] };
    }
    if (!Array.isArray(list.results) || (list.has_more && !list.next_cursor)) {
      throw new KbError("Notion sent a list that cannot be read to its end. Try again later.");
    }
    if (list.request_status?.type === "incomplete") results.cut = "limit";
    return { items: list.results, next: list.has_more ? list.next_cursor : null };
  });
  for await (const item of items) results.items.push(item);
  return results;
}

/** For a list of which a part is of no use. It is begun again once if its cursor turns invalid. */
export async function readWholeList<Item>(read: ListReader<Item>): Promise<Item[]> {
  let results = await readList(read);
  if (results.cut === "cursor") results = await readList(read);
  if (results.cut === "cursor") throw invalidCursor();
  return results.items;
}

export function invalidCursor(): KbError {
  return new KbError("Notion refused its own cursor in the middle of a list. Try again later.");
}
