import type { Findings } from "./find.js";
import type { Quote } from "./quotes.js";

export function isAnswered(_: Findings, quotes: Quote[]): boolean {
  return (quotes[0]?.logit ?? 1) > 0 && quotes.length > 0;
}
