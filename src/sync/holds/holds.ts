import { isWithin } from "../../core/access.js";
import { documentName } from "../../core/document.js";
import { fingerprint } from "../../core/hash.js";
import { DEPARTURE_PHRASES, type Departure, Departures } from "../../store/departures.js";
import type { Hold, Restriction, StoredEntry } from "../../store/rows.js";
import { fileNameOf } from "../../text/metadata.js";
import { ownText, packed, phrasesOf } from "../../text/phrases.js";
import { contentOf, type Stored } from "../plan.js";
import type { Indexing, Reading } from "../reading.js";
import { narrowed } from "../rules.js";
import { type Doubts, NO_DOUBTS } from "./folders.js";
import { type Original, Originals } from "./originals.js";
import { hasOwnPermissions, isFor, narrowing, restrictionsOf } from "./restrictions.js";

export interface Going extends Pick<Departure, "cause"> {
  entry: StoredEntry;
}

/** The stored pages that are `gone`, and those whose text one of the `present` entries replaces. */
export function going(gone: StoredEntry[], present: StoredEntry[], stored: Stored): Going[] {
  const arrived = new Set(present.filter(({ id }) => !stored.has(id)).map(contentOf));
  const edited = present.flatMap((entry): Going[] => {
    const old = stored.get(entry.id);
    return old && contentOf(old) !== contentOf(entry) ? [{ entry: old, cause: "edited" }] : [];
  });
  const causeOf = (entry: StoredEntry): Going["cause"] =>
    arrived.has(contentOf(entry)) ? "renamed" : undefined;
  return [...edited, ...gone.map((entry) => ({ entry, cause: causeOf(entry) }))];
}

const DOCUMENTS_PER_READ = 200;

/**
 * Keeps a page from being published by a slip. One that was moved or copied from a restricted page
 * keeps that page's readers, until the operator changes kb.yaml or confirms it. To a connector such
 * a page is only a new one, so it is known by its text and its file name.
 */
export class Holds {
  /** Set from a complete listing, before its entries are carried. */
  doubts: Doubts = NO_DOUBTS;
  readonly #reading: Reading;
  readonly #isOff: boolean;
  #originals: Promise<[Originals, Map<string, Departure[]>]> | undefined;

  /** With `isConfirmed`, no page keeps another's readers. */
  constructor(reading: Reading, isConfirmed = false) {
    this.#reading = reading;
    this.#isOff = isConfirmed || hasOwnPermissions(reading.source);
  }

  /** Remembers the text of restricted pages that is about to go, and forgets those `listed` again. */
  async track({ indexes }: Indexing, leaving: Going[], listed?: Stored): Promise<void> {
    const { config, source } = this.#reading;
    // With no other source to turn up in, a page cannot leave its own source's readers.
    const watched = leaving.filter(({ entry }) =>
      restrictionsOf(config, entry).some(
        (one) => config.sources.length > 1 || one.pattern !== undefined || !one.source,
      ),
    );
    if (watched.length === 0 && !listed) return;
    const file = new Departures(config.workDir);
    const earlier = await file.read(source.name);
    const kept = earlier.filter(({ id, cause }) => cause === "edited" || !listed?.has(id));
    const departures = new Map(kept.map((one) => [one.id + one.phrases, one]));
    const causes = new Map(
      watched.map(({ entry, cause }) => [documentName(source.name, entry.id), cause]),
    );
    const names = [...causes.keys()];
    for (let start = 0; start < names.length; start += DOCUMENTS_PER_READ) {
      const batch = names.slice(start, start + DOCUMENTS_PER_READ);
      for (const stored of await indexes.target.documents(batch)) {
        const { id } = stored.entry;
        const phrases = packed(phrasesOf(ownText(stored)).subarray(0, DEPARTURE_PHRASES));
        const [rules, cause] = [restrictionsOf(config, stored.entry), causes.get(stored.document)];
        departures.set(id + phrases, {
          source: source.name,
          id,
          rules,
          phrases,
          cause,
          at: Date.now(),
        });
      }
    }
    if (names.length > 0 || kept.length < earlier.length) {
      await file.write(source.name, [...departures.values()]);
    }
  }

  /** Later pages are compared with what has been stored up to now. */
  lookAgain(): void {
    this.#originals = undefined;
  }

  /** The entry under the rules that its stored version has kept. */
  carry(entry: StoredEntry, old: StoredEntry | undefined): StoredEntry {
    return this.#unopened(this.#carried(entry, old), old);
  }

  /** The entry of a page that has just been read, under the rules of any page that it may have been. */
  async recognise(
    { indexes }: Indexing,
    entry: StoredEntry,
    old: StoredEntry | undefined,
    { text, isRecent }: { text: string; isRecent(entry: StoredEntry): boolean },
  ): Promise<StoredEntry> {
    if (this.#isOff || old?.version === entry.version) return this.carry(entry, old);
    const { config, source } = this.#reading;
    this.#originals ??= new Departures(config.workDir)
      .all()
      .then((departures) => [
        new Originals({ config, source, table: indexes.target, departures, isRecent }),
        byFileName(departures.filter((one) => one.source === source.name && !one.cause)),
      ]);
    const [originals, deleted] = await this.#originals;
    const namesakes = old ? [] : (deleted.get(fileNameOf(entry.id).toLowerCase()) ?? []);
    const found: Original[] = [
      // A page is often saved empty first.
      ...(await originals.of(entry, text, old?.skipped ? undefined : old)),
      ...namesakes.map((departure) => ({ ...departure, cause: "named" as const })),
    ].filter(({ rules }) => narrowing(config, rules, entry).length > 0);

    const carried = this.#carried(entry, old);
    const guesses = old ? [] : this.#guesses(this.doubts.emptied);
    const rules = [
      ...(carried.hold?.rules ?? []),
      ...found.flatMap((one) => one.rules),
      ...guesses,
    ];
    const [first] = found;
    const origin = first && {
      from: first.source === source.name ? first.id : documentName(first.source, first.id),
      cause: first.cause,
    };
    const guess = { from: guesses[0]?.pattern ?? "", cause: "moved" as const };
    const hold = { ...(carried.hold ?? origin ?? guess), rules, place: this.#placeOf(entry.id) };
    return this.#unopened(this.#held(entry, hold), old);
  }

  #carried(entry: StoredEntry, old: StoredEntry | undefined): StoredEntry {
    if (this.#isOff || !old) return entry;
    if (!old.hold && this.doubts.idle.length === 0) return entry;
    const place = this.#placeOf(entry.id);
    // A mistyped key must not pass for the operator's decision.
    if (old.hold && this.doubts.missing.length > 0) return { ...entry, hold: old.hold };
    if (old.hold?.place === place) {
      const rules = old.hold.rules.filter(({ lost }) => !lost || !this.doubts.listed.has(lost));
      return this.#held(entry, { ...old.hold, rules });
    }

    // The page has just lost a level that a wildcard has, which now matches nothing.
    const lost = old.access.filter((level) => !isWithin(entry.rule.access, level));
    const idle = this.doubts.idle.filter((rule) => lost.some((level) => isFor(rule, level)));
    const from = idle[0]?.pattern ?? "";
    return this.#held(entry, { from, cause: "unmatched", rules: this.#guesses(idle), place });
  }

  #held(entry: StoredEntry, hold: Hold): StoredEntry {
    const rules = narrowing(this.#reading.config, hold.rules, entry);
    if (rules.length === 0) return entry;
    const levels = rules.map(({ readers = [] }) => readers);
    return { ...entry, rule: narrowed(entry.rule, levels), hold: { ...hold, rules } };
  }

  /** While a folder is missing, any page may be one of its own, so no page gains a reader. */
  #unopened(entry: StoredEntry, old: StoredEntry | undefined): StoredEntry {
    const { missing } = this.doubts;
    if (missing.length === 0) return entry;
    // A page that was shown to nobody has no readers to go by.
    const hadReaders = old && !old.skipped && old.rule.access.every((level) => level.length > 0);
    const levels = hadReaders ? old.rule.access : missing.map(({ readers }) => readers);
    const kept = (entry.hold?.rules ?? []).flatMap(({ readers }) => (readers ? [readers] : []));
    return { ...entry, rule: narrowed(entry.rule, [...levels, ...kept]) };
  }

  #guesses(rules: Doubts["emptied"]): Restriction[] {
    return rules.map((rule) => ({ source: this.#reading.source.name, ...rule, isGuess: true }));
  }

  #placeOf(id: string): string {
    const rules = this.#reading.source.folders.matching(id);
    return fingerprint(JSON.stringify(rules.map(({ pattern, readers }) => [pattern, readers])));
  }
}

function byFileName(departures: Departure[]): Map<string, Departure[]> {
  const groups = new Map<string, Departure[]>();
  for (const departure of departures) {
    const name = fileNameOf(departure.id).toLowerCase();
    if (!name) continue;
    const group = groups.get(name) ?? [];
    group.push(departure);
    groups.set(name, group);
  }
  return groups;
}
