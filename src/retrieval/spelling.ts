import { distance } from "fastest-levenshtein";
import type { Scope, StoredPassage } from "../store/scope.js";
import { isStopWord, termsOf } from "../text/terms.js";

/** Plain words only: an identifier that is one letter off is another identifier. */
const WORD = /(?<![\w./:`-])[A-Za-z][a-z]{3,24}(?![\w`-]|[./:]\w)/g;
const MOST_SUSPECTS = 4;

/** The query's words that are not common and occur in nothing that this reader may see. */
export async function unknownWords(
  scope: Scope,
  query: string,
  found: StoredPassage[],
  isCommon: (word: string) => boolean,
): Promise<string[]> {
  const words = new Set(query.match(WORD)?.map((word) => word.toLowerCase()));
  const isFound = (word: string): boolean => {
    const term = ` ${termsOf(word).at(-1)} `;
    return found.some(({ terms }) => ` ${terms} `.includes(term));
  };
  const suspects = [...words].filter(
    (word) => !isCommon(word) && !isStopWord(word) && !isFound(word),
  );
  const hits = await Promise.all(
    suspects.slice(0, MOST_SUSPECTS).map((word) => scope.matchPassages(termsOf(word), 1)),
  );
  return suspects.filter((_, index) => hits[index]?.length === 0);
}

/**
 * The nearest spelling of each word among the passages that the rest of the query has found, and
 * those that match it loosely. So a correction never comes from a page that the reader may not see.
 */
export async function corrections(
  scope: Scope,
  words: string[],
  found: StoredPassage[],
): Promise<Map<string, string>> {
  if (words.length === 0) return new Map();
  // The index holds stems, which a misspelt word does not reduce to, so its beginnings are tried too.
  const stems = (word: string): string[] => [word, ...[2, 4].map((cut) => word.slice(0, -cut))];
  const hits = await Promise.all(
    words
      .flatMap(stems)
      .flatMap((stem) => (stem.length < 4 ? [] : scope.matchPassages([stem], 8, true))),
  );
  const loose = await scope.passages([...new Set(hits.flat().map(({ id }) => id))]);
  const counts = new Map<string, number>();
  for (const { indexed } of [...found, ...loose]) {
    for (const word of indexed.toLowerCase().match(/[a-z]{3,}/g) ?? []) {
      counts.set(word, (counts.get(word) ?? 0) + 1);
    }
  }

  const corrected = new Map<string, string>();
  for (const word of words) {
    const [nearest] = [...counts]
      .map(([known, count]) => ({ known, count, slips: slipsBetween(word, known) }))
      .filter(({ slips }) => slips > 0 && slips <= (word.length < 9 ? 1 : 2))
      .sort((a, b) => a.slips - b.slips || b.count - a.count);
    if (nearest) corrected.set(word, nearest.known);
  }
  return corrected;
}

export function respelt(query: string, corrected: Map<string, string>): string {
  return query.replace(WORD, (word) => corrected.get(word.toLowerCase()) ?? word);
}

/** Edit distance, with two neighbours swapped counting as one slip. */
function slipsBetween(typed: string, known: string): number {
  const edits = distance(typed, known);
  if (edits !== 2 || typed.length !== known.length) return edits;
  const at = [...typed].findIndex((letter, index) => letter !== known[index]);
  return typed[at] === known[at + 1] && typed[at + 1] === known[at] ? 1 : 2;
}
