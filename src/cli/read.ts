import { renderRead } from "../service/render.js";
import { withSearcher } from "./open.js";
import type { ReadingOptions } from "./options.js";
import { show } from "./terminal.js";

interface Options extends ReadingOptions {
  section?: string;
  relativeTo?: string;
  fromLine?: number;
  toLine?: number;
  fromColumn?: number;
  maxCharacters?: number;
}

export async function run(options: Options, document: string): Promise<void> {
  const { fromLine: from_line, toLine: to_line, fromColumn: from_column } = options;
  const { section, relativeTo: relative_to, maxCharacters: max_characters } = options;
  const request = {
    document,
    relative_to,
    section,
    from_line,
    to_line,
    from_column,
    max_characters,
  };
  const result = await withSearcher({ ...options, uses: [] }, (searcher, reader) =>
    searcher.read(reader, request),
  );
  show(options, result, (read) => renderRead(read, ["--from-line", "--from-column"]));
}
