import { LRUCache } from "lru-cache";
import type { Config, Source } from "../../config/config.js";
import { canonicalAccess, isWithin } from "../../core/access.js";
import { documentName } from "../../core/document.js";
import { DEPARTURE_PHRASES, type Departure } from "../../store/departures.js";
import type { IndexTable } from "../../store/index-table.js";
import { matchesFormat2Departure } from "../../store/migrations/from-format-2.js";
import type { Hold, Restriction, StoredEntry } from "../../store/rows.js";
import { ownText, type Phrases, phrasesOf, sketchOf, unpacked } from "../../text/phrases.js";
import { hasOwnPermissions, narrowing, restrictionsOf } from "./restrictions.js";

/** A restricted page whose text another page has. */
export interface Original {
  source: string;
  id: string;
  rules: Restriction[];
  cause: Hold["cause"];
}

export interface Comparison {
  config: Config;
  /** Of the pages that are compared. */
  source: Source;
  table: IndexTable;
  departures: Departure[];
  /** Whether a stored page may be younger than the pages that are compared with it. */
  isRecent(entry: StoredEntry): boolean;
}

/** A key that many pages have is boilerplate, and must not make the work quadratic. */
const MOST_PER_KEY = 8;
const MOST_COMPARED = 8;
/** From this many shared phrases on, a part of a page counts as much as the page. */
const TELLING_PHRASES = 12;
const SAME_TEXT = 0.97;

/** Finds the restricted pages that a text nearly is, in the index as it was when first asked. */
export class Originals {
  readonly #comparison: Comparison;
  readonly #departed = new SketchIndex<Departure>();
  readonly #phrases = new LRUCache<string, Promise<Phrases>>({ max: 200 });
  #stored: Promise<Record<"restricted" | "open", SketchIndex<StoredEntry>>> | undefined;

  constructor(comparison: Comparison) {
    this.#comparison = comparison;
    for (const departure of comparison.departures) {
      this.#departed.add(departure, sketchOf(unpacked(departure.phrases)));
    }
  }

  /** `old` is the page's stored version. An edit is compared only with the pages that are gone. */
  async of(entry: StoredEntry, text: string, old?: StoredEntry): Promise<Original[]> {
    const { config, departures, isRecent } = this.#comparison;
    if (old && departures.length === 0) return [];
    const phrases = phrasesOf(text);
    const keys = new Set([...phrases, ...sketchOf(phrases)]);
    const isOther = (source: string, id: string): boolean =>
      fileOf(config, source, id) !== fileOf(config, entry.rule.source, entry.id);
    const narrows = (rules: Restriction[]): boolean => narrowing(config, rules, entry).length > 0;
    const isTelling = (one: Departure): boolean =>
      !(old && one.cause === "edited") && isOther(one.source, one.id) && narrows(one.rules);

    const found: Original[] = departures
      .filter((departure) => matchesFormat2Departure(departure, text) && isTelling(departure))
      .map((departure) => ({ ...departure, cause: "moved" }));
    const gone = this.#departed.nearest(keys, isTelling);
    if (old && gone.length === 0) return found;

    this.#stored ??= this.#load();
    const { restricted, open } = await this.#stored;
    const present = restricted.nearest(
      keys,
      (page) => !old && isOther(page.rule.source, page.id) && narrows(restrictionsOf(config, page)),
    );
    if (gone.length + present.length === 0) return found;

    // What this page's readers can read elsewhere already, such as a template, gives nothing away.
    const isOpen = ({ rule }: StoredEntry): boolean =>
      rule.access.every((level) => isWithin(entry.rule.access, level));
    const others = [open, restricted].flatMap((index) => index.nearest(keys, isOpen));
    const known = new Set<number>();
    for (const page of old && isOpen(old) ? [old, ...others] : others) {
      for (const hash of await this.#phrasesOf(page)) known.add(hash);
    }
    const unknown = (hashes: Phrases): Phrases => hashes.filter((hash) => !known.has(hash));

    for (const departure of gone) {
      const kept = unpacked(departure.phrases);
      const highest = kept.length < DEPARTURE_PHRASES ? Infinity : (kept.at(-1) as number);
      const sample = phrases.filter((hash) => hash <= highest);
      if (isNearly(unknown(sample), unknown(kept)))
        found.push({ ...departure, cause: departure.cause === "edited" ? "copied" : "moved" });
    }
    for (const page of present) {
      const theirs = await this.#phrasesOf(page);
      // Of two new pages either may have come first, as a template does, so only twins are held.
      const isTwin =
        page.rule.access.length > entry.rule.access.length &&
        sharedBy(phrases, theirs) >= SAME_TEXT * Math.max(phrases.length, theirs.length);
      if ((isRecent(page) && !isTwin) || !isNearly(unknown(phrases), unknown(theirs))) continue;
      const rules = restrictionsOf(config, page);
      found.push({ source: page.rule.source, id: page.id, rules, cause: "copied" });
    }
    return found;
  }

  async #load(): Promise<Record<"restricted" | "open", SketchIndex<StoredEntry>>> {
    const { config, source, table, departures } = this.#comparison;
    const [restricted, open] = [new SketchIndex<StoredEntry>(), new SketchIndex<StoredEntry>()];
    // Most stores restrict nothing beyond this source's own readers, and then need not be read.
    const own = canonicalAccess(Array.isArray(source.readers) ? [source.readers] : []);
    const plain = config.sources.flatMap(({ name, readers }) =>
      [own, []].map((access) => ({ source: name, access, inherited: readers === "inherit" })),
    );
    const pages = await table.sketches(
      config.sources.filter(hasOwnPermissions).map(({ name }) => name),
      departures.length > 0 ? [] : plain,
    );
    const isRestricted = ({ rule }: StoredEntry): boolean =>
      rule.access.some((level) => !isWithin(own, level));
    for (const { entry, sketch } of pages) {
      if (isRestricted(entry)) restricted.add(entry, unpacked(sketch));
    }
    for (const { entry, sketch } of pages) {
      if (isRestricted(entry)) continue;
      const keys = unpacked(sketch).filter((key) => restricted.has(key) || this.#departed.has(key));
      open.add(entry, keys);
    }
    return { restricted, open };
  }

  #phrasesOf({ rule, id }: StoredEntry): Promise<Phrases> {
    const name = documentName(rule.source, id);
    const phrases =
      this.#phrases.get(name) ??
      this.#comparison.table
        .documents([name])
        .then(([stored]) => phrasesOf(stored ? ownText(stored) : ""));
    this.#phrases.set(name, phrases);
    return phrases;
  }
}

class SketchIndex<Page> {
  readonly #byKey = new Map<number, Page[]>();

  add(page: Page, sketch: Uint32Array): void {
    for (const key of sketch) {
      const pages = this.#byKey.get(key) ?? [];
      if (pages.length < MOST_PER_KEY) this.#byKey.set(key, [...pages, page]);
    }
  }

  has(key: number): boolean {
    return this.#byKey.has(key);
  }

  /** The wanted pages that have most of these keys. A rare key counts for more. */
  nearest(keys: Set<number>, isWanted: (page: Page) => boolean): Page[] {
    const scores = new Map<Page, number>();
    for (const key of keys) {
      const pages = this.#byKey.get(key) ?? [];
      for (const page of pages) scores.set(page, (scores.get(page) ?? 0) + 1 / pages.length ** 2);
    }
    const ranked = [...scores].sort((a, b) => b[1] - a[1]).map(([page]) => page);
    return ranked.filter(isWanted).slice(0, MOST_COMPARED);
  }
}

function isNearly(a: Phrases, b: Phrases): boolean {
  const shared = sharedBy(a, b);
  const measure = shared >= TELLING_PHRASES ? Math.min : Math.max;
  return shared > 0 && shared * 2 >= measure(a.length, b.length);
}

function sharedBy(a: Phrases, b: Phrases): number {
  const inB = new Set(b);
  return a.filter((hash) => inB.has(hash)).length;
}

/** Two sources may index one file, which is then no copy of itself. */
function fileOf({ sources }: Config, source: string, id: string): string {
  const root = sources.find(({ name }) => name === source)?.place?.root;
  return root ? root + id : documentName(source, id);
}
