import type { z } from "zod";
import type { Visible } from "../access/gate.js";
import { NotFoundError, UsageError } from "../core/errors.js";
import { MAX_RESULT_CHARACTERS } from "../core/results.js";
import type { readRequest } from "../service/requests.js";
import type { ReadResult } from "../service/results.js";
import type { StoredDocument } from "../store/rows.js";

const MAX_TEXT_CHARACTERS = MAX_RESULT_CHARACTERS - 1500;

/** The same error for a document that is forbidden and one that does not exist. */
export async function findDocument({ scope }: Visible, name: string): Promise<StoredDocument> {
  const found = await scope?.document(name);
  if (found) return found;
  throw new NotFoundError(
    `There is no document ${JSON.stringify(name)}. Use the name that a search gives, ` +
      "in the form source:id.",
  );
}

/** As many whole lines of the range as fit in a result. */
export function excerpt(stored: StoredDocument, request: z.output<typeof readRequest>): ReadResult {
  const { document, title, url, markdown } = stored;
  const all = markdown.replace(/\n$/, "").split("\n");
  const { from_line: from = 1, to_line = all.length, from_column = 1 } = request;
  if (from > all.length) {
    throw new UsageError(`from_line is ${from}, and the document has ${all.length} lines.`);
  }
  if (to_line < from) throw new UsageError("to_line must not be less than from_line.");

  const wanted = all
    .slice(from - 1, to_line)
    .join("\n")
    .slice(from_column - 1);
  const isCut = wanted.length > MAX_TEXT_CHARACTERS;
  const lineEnd = isCut ? wanted.lastIndexOf("\n", MAX_TEXT_CHARACTERS) : wanted.length;
  const head = wanted.slice(0, lineEnd >= 0 ? lineEnd : MAX_TEXT_CHARACTERS);
  const text = head.isWellFormed() ? head : head.slice(0, -1);
  const last = from + text.split("\n").length - 1;
  const onward =
    lineEnd < 0
      ? { next_line: from, next_column: from_column + text.length }
      : { next_line: last < all.length ? last + 1 : null };
  const notes = isCut ? ["The output was cut to about 20,000 characters."] : [];
  return { document, title, url, text, lines: [from, last], ...onward, notes };
}
