import { distance } from "fastest-levenshtein";

/** Edit distance, with two neighbours swapped counting as one slip, which matters in a short word. */
export function slipsBetween(typed: string, known: string): number {
  const edits = distance(typed, known);
  if (edits !== 2 || typed.length !== known.length) return edits;
  const at = [...typed].findIndex((letter, index) => letter !== known[index]);
  return typed[at] === known[at + 1] && typed[at + 1] === known[at] ? 1 : 2;
}
