const MOST_WORDS = 100_000;
const LONGEST_WORD = 80;
const LONGEST_PAGE = 200_000;

/** Remembers a result for each word, in bounded memory. A corpus has few words, used often. */
export function memoizeByWord<Result>(compute: (word: string) => Result): (word: string) => Result {
  const results = new Map<string, Result>();
  return (word) => {
    const known = results.get(word);
    if (known !== undefined) return known;
    if (word.length > LONGEST_WORD) return compute(word);
    if (results.size >= MOST_WORDS) results.clear();
    // A matched word is a slice that would keep its whole document alive.
    const copy = Buffer.from(word).toString();
    const result = compute(copy);
    results.set(copy, result);
    return result;
  };
}

/** Remembers the result for the last page, which several steps of indexing ask for in turn. */
export function memoizeLastPage<Result>(
  compute: (page: string) => Result,
): (page: string) => Result {
  let last: { page: string; result: Result } | undefined;
  return (page) => {
    if (last?.page === page) return last.result;
    const result = compute(page);
    last = page.length <= LONGEST_PAGE ? { page, result } : undefined;
    return result;
  };
}
