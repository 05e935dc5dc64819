const DEPTH = 10;

/** A document may be named with or without its source. */
export function namesOf(document: string): string[] {
  return [document, document.slice(document.indexOf(":") + 1)];
}

/** By document, with binary relevance, at a depth of ten. */
export function rankScores(
  found: string[],
  relevant: string[],
): { ndcg: number; recall: number; reciprocalRank: number } {
  const wanted = new Set(relevant);
  const total = wanted.size;
  const ranks = found
    .slice(0, DEPTH)
    .flatMap((document, index) =>
      namesOf(document).some((name) => wanted.delete(name)) ? index + 1 : [],
    );
  const gain = (some: number[]): number =>
    some.reduce((sum, rank) => sum + 1 / Math.log2(rank + 1), 0);
  const ideal = Array.from({ length: Math.min(DEPTH, total) }, (_, index) => index + 1);
  return {
    ndcg: gain(ranks) / (gain(ideal) || 1),
    recall: ranks.length / (total || 1),
    reciprocalRank: 1 / (ranks[0] ?? Infinity),
  };
}

/** Whether a text holds all of one span, whatever its case, spacing and Markdown emphasis. */
export function holdsEvidence(texts: string[], evidence: string[]): boolean {
  const folded = (text: string): string =>
    text
      .toLowerCase()
      .replace(/[*_`\\]/g, "")
      .replace(/\s+/g, " ")
      .trim();
  const spans = evidence.map(folded).filter(Boolean);
  return texts.map(folded).some((text) => spans.some((span) => text.includes(span)));
}

export function mean(values: (number | boolean)[]): number | null {
  if (values.length === 0) return null;
  return values.map(Number).reduce((sum, value) => sum + value) / values.length;
}

export function percentiles(values: number[]): { median: number; p95: number } {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (share: number): number =>
    Math.round(sorted[Math.ceil(share * sorted.length) - 1] ?? 0);
  return { median: at(0.5), p95: at(0.95) };
}
