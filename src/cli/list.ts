import { renderList } from "../service/render.js";
import type { ListRequest } from "../service/requests.js";
import { withSearcher } from "./open.js";
import { type FilterOptions, filtersOf } from "./options.js";
import { show } from "./terminal.js";

type Options = FilterOptions &
  Pick<ListRequest, "title" | "children" | "sort" | "limit" | "cursor">;

export async function run(options: Options, under = options.under): Promise<void> {
  const { title, children, sort, limit, cursor } = options;
  const request = { ...filtersOf(options), under, title, children, sort, limit, cursor };
  const result = await withSearcher({ ...options, uses: [] }, (searcher, reader) =>
    searcher.list(reader, request),
  );
  show(options, result, (list) => renderList(list, "--cursor"));
}
