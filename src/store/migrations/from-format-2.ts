// Format 3 lets a page keep the readers of any restricted page, where format 2 knew only the folder
// rules of its own source. It stores pages as they are shown, and its indexes have one more column.

import { fingerprint } from "../../core/hash.js";
import { shownMarkdown } from "../../text/markdown/shown.js";
import { memoizeLastPage } from "../../text/memoize.js";
import type { Departure } from "../departures.js";
import type { Restriction, StoredDocument } from "../rows.js";
import type { Manifest, State } from "../state.js";

interface Move {
  from: string;
  patterns: string[];
  place: string;
}

export function fromFormat2(state: State): State {
  return { ...state, manifest: { ...(state.manifest as Manifest), format: 3 } };
}

/** Format 2 kept what a page hides. Until it is read again, what was never searched stays hidden. */
export function documentFromFormat2(stored: StoredDocument): StoredDocument {
  const { move, ...entry } = stored.entry as StoredDocument["entry"] & { move?: Move };
  const isOfFolder = /\.(md|mdx|markdown|erb)$/i.test(entry.id);
  const marks = { generator: true, templates: true, mdx: true, obsidian: true };
  const markdown = shownMarkdown(stored.markdown, isOfFolder ? marks : {});
  if (!move) return { ...stored, markdown };
  const { from, patterns, place } = move;
  const rules = rulesNamed(patterns, entry.rule.source);
  return { ...stored, markdown, entry: { ...entry, hold: { from, cause: "moved", rules, place } } };
}

export function departureFromFormat2(stored: Departure, source: string): Departure {
  if (!("patterns" in stored)) return stored;
  const { id, at, patterns, phrases: sample } = stored;
  const departure = { source, id, at, rules: rulesNamed(patterns as string[], source), sample };
  return { ...departure, phrases: "" };
}

/** Its text is gone, so its hashes cannot be made anew. They expire with it, within 90 days. */
export function matchesFormat2Departure(departure: Departure, text: string): boolean {
  if (!("sample" in departure)) return false;
  const [theirs, ours] = [departure.sample as string[], sampleOf(text)];
  const shared = ours.filter((hash) => theirs.includes(hash)).length;
  return shared * 2 >= Math.min(ours.length, theirs.length);
}

const sampleOf = memoizeLastPage((text: string): string[] => {
  const start = text.slice(0, 100_000).toLowerCase();
  const words = start.match(/\p{Script=Han}|[\p{L}\p{N}]+/gu) ?? [];
  const hashes = Array.from({ length: Math.max(1, words.length - 2) }, (_, at) =>
    fingerprint(words.slice(at, at + 3).join(" ")).slice(0, 10),
  );
  return [...new Set(hashes)].sort().slice(0, 32);
});

function rulesNamed(patterns: string[], source: string): Restriction[] {
  return patterns.map((pattern) => ({ source, pattern }));
}
