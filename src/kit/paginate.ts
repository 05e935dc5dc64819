import { KbError } from "../core/errors.js";

export interface Page<Item> {
  items: Item[];
  /** The cursor or URL of the next page; absent on the last. */
  next?: string | null;
}

/** Follows a listing to its end. A cursor that comes back would loop for ever, so it throws. */
export async function* paginate<Item>(
  read: (cursor: string | undefined) => Promise<Page<Item>>,
): AsyncGenerator<Item> {
  const seen = new Set<string>();
  let cursor: string | undefined;
  do {
    const page = await read(cursor);
    yield* page.items;
    cursor = page.next || undefined;
    if (cursor && seen.has(cursor)) {
      throw new KbError(
        "The service repeated a pagination cursor, so the listing is incomplete. Try again later.",
      );
    }
    if (cursor) seen.add(cursor);
  } while (cursor);
}

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}
