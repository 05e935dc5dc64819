import { folderRulesOf } from "../config/folder-rules.js";
import type { FolderRule } from "../core/connector.js";
import { documentName } from "../core/document.js";
import { fingerprint } from "../core/hash.js";
import { type Departure, DepartureFile } from "../store/departures.js";
import type { Move, StoredEntry } from "../store/rows.js";
import { fileNameOf } from "../text/metadata.js";
import { phraseSample } from "../text/phrases.js";
import type { Indexing } from "./reading.js";
import { narrowed } from "./rules.js";

/** How long a page that has vanished from a restricted folder is looked out for. */
const MEMORY_MS = 90 * 86_400_000;
const DOCUMENTS_PER_READ = 200;

/**
 * Makes a page that is moved out of a restricted folder keep that folder's rule, until the operator
 * changes kb.yaml or confirms the move. To a connector a move is one page gone and another new, so
 * the two are matched by their text and their file name.
 */
export class Moves {
  readonly #rules: FolderRule[];
  readonly #byPhrase = new Map<string, Departure[]>();
  readonly #byFileName = new Map<string, Departure[]>();
  /** Rules whose last pages have just left, as when a folder is renamed. Any new page may be theirs. */
  #emptied: string[] = [];

  constructor(rules: FolderRule[]) {
    this.#rules = rules;
  }

  /** Records the pages that have `left`. `listed` holds the ids of a complete listing. */
  async track(
    { config, source, indexes }: Indexing,
    left: StoredEntry[],
    listed?: Set<string>,
  ): Promise<void> {
    if (this.#rules.length === 0) return;
    const file = new DepartureFile(config.workDir, source.name);
    const earlier = await file.read();
    const known = new Set(earlier.map(({ id }) => id));
    const fresh = left.filter(
      (entry) => !known.has(entry.id) && this.#patternsOf(entry).length > 0,
    );

    const departures = earlier.filter(
      ({ id, at }) => !listed?.has(id) && at > Date.now() - MEMORY_MS,
    );
    for (let start = 0; start < fresh.length; start += DOCUMENTS_PER_READ) {
      const batch = fresh.slice(start, start + DOCUMENTS_PER_READ);
      const names = batch.map(({ id }) => documentName(source.name, id));
      for (const { entry, markdown } of await indexes.target.documents(names)) {
        const patterns = this.#patternsOf(entry);
        departures.push({
          id: entry.id,
          patterns,
          phrases: phraseSample(markdown),
          at: Date.now(),
        });
      }
    }
    if (fresh.length > 0 || departures.length < earlier.length) await file.write(departures);

    for (const departure of departures) {
      for (const phrase of departure.phrases) addTo(this.#byPhrase, phrase, departure);
      addTo(this.#byFileName, fileNameOf(departure.id).toLowerCase(), departure);
    }
    const isEmptied = ({ matches }: FolderRule): boolean =>
      listed !== undefined && left.some(({ id }) => matches(id)) && ![...listed].some(matches);
    this.#emptied = this.#rules.filter(isEmptied).map(({ pattern }) => pattern);
  }

  /** The entry under the rules that its stored version has kept. */
  carry(entry: StoredEntry, old: StoredEntry | undefined): StoredEntry {
    const move = old?.move;
    return move?.place === this.#placeOf(entry.id) ? this.#keep(entry, move) : entry;
  }

  /** The entry of a page that has just been read, under the rules of any page that it may have been. */
  recognise(entry: StoredEntry, old: StoredEntry | undefined, markdown: string): StoredEntry {
    const carried = this.carry(entry, old);
    if (this.#byFileName.size === 0 || old?.version === entry.version) return carried;

    const fileName = fileNameOf(entry.id).toLowerCase();
    const namesakes = old || !fileName ? [] : (this.#byFileName.get(fileName) ?? []);
    const origins = [...this.#withText(markdown), ...namesakes];
    const patterns = [
      ...(carried.move?.patterns ?? []),
      ...origins.flatMap((origin) => origin.patterns),
      ...(old ? [] : this.#emptied),
    ];
    const from = origins[0]?.id ?? carried.move?.from ?? patterns[0] ?? "";
    return this.#keep(entry, { from, patterns, place: this.#placeOf(entry.id) });
  }

  #withText(markdown: string): Departure[] {
    const phrases = phraseSample(markdown);
    const shared = new Map<Departure, number>();
    for (const departure of phrases.flatMap((phrase) => this.#byPhrase.get(phrase) ?? [])) {
      shared.set(departure, (shared.get(departure) ?? 0) + 1);
    }
    return [...shared].flatMap(([departure, count]) =>
      count * 2 >= Math.min(phrases.length, departure.phrases.length) ? departure : [],
    );
  }

  /** A rule that kb.yaml no longer has, or that the new place repeats, is not kept. */
  #keep(entry: StoredEntry, move: Move): StoredEntry {
    const kept = this.#rules.filter(
      ({ pattern, readers }) =>
        move.patterns.includes(pattern) &&
        narrowed(entry.rule, [readers]).access.length > entry.rule.access.length,
    );
    if (kept.length === 0) return entry;
    const levels = kept.map(({ readers }) => readers);
    const patterns = kept.map(({ pattern }) => pattern);
    return { ...entry, rule: narrowed(entry.rule, levels), move: { ...move, patterns } };
  }

  #patternsOf({ id, move }: StoredEntry): string[] {
    return this.#rules
      .filter(({ pattern, matches }) => matches(id) || move?.patterns.includes(pattern))
      .map(({ pattern }) => pattern);
  }

  #placeOf(id: string): string {
    const rules = this.#rules.filter(({ matches }) => matches(id));
    return fingerprint(JSON.stringify(rules.map(({ pattern, readers }) => [pattern, readers])));
  }
}

/** With `isConfirmed`, no page keeps a rule, and the departures so far are forgotten. */
export async function movesOf({ config, source }: Indexing, isConfirmed = false): Promise<Moves> {
  if (isConfirmed) await new DepartureFile(config.workDir, source.name).write([]);
  return new Moves(isConfirmed ? [] : folderRulesOf(source));
}

function addTo(index: Map<string, Departure[]>, key: string, departure: Departure): void {
  const list = index.get(key) ?? [];
  list.push(departure);
  index.set(key, list);
}
