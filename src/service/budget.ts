import type { Config } from "../config/config.js";
import { type Budget, type Note, type Notes, sizeOf, withNotes } from "../core/results.js";

/** A caller who asks for a number of passages or documents has room for about this much. */
const WITH_A_LIMIT = 20_000;

export function charactersFor(
  { results }: Config,
  request: { max_characters?: number; limit?: number },
): number {
  const usual = Math.max(results.maxCharacters, request.limit ? WITH_A_LIMIT : 0);
  return request.max_characters ?? usual;
}

/** A result's size. A client passes on either its text or its JSON. */
export function charactersIn<Result>(result: Result, render: (result: Result) => string): number {
  return Math.max(sizeOf(result), render(result).length);
}

/** `added` are notes that the result will get later. */
export function budgetOf<Result extends Notes>(
  characters: number,
  render: (result: Result) => string,
  added: Note[] = [],
): Budget<Result> {
  const fits = (result: Result): boolean =>
    charactersIn(withNotes(result, added), render) <= characters;
  return { characters, fits };
}
