/** A map from texts to numbers, in a form that JSON can hold. */
export interface PackedEntries {
  /** All of them, joined. */
  keys: string;
  /** Where each key ends. */
  ends: number[];
  values: number[];
}

export function packEntries(map: Map<string, number>): PackedEntries {
  const keys = [...map.keys()];
  let end = 0;
  const ends = keys.map((key) => {
    end += key.length;
    return end;
  });
  return { keys: keys.join(""), ends, values: [...map.values()] };
}

/** Reads like a `Map`, but has no object for each key, so it is small and quick to load. */
export class PackedMap {
  readonly #entries: PackedEntries;
  /** A hash table of the entries' numbers. A key whose slot is taken has the next free one. */
  readonly #slots: Int32Array;

  constructor(entries: PackedEntries) {
    this.#entries = entries;
    this.#slots = new Int32Array(2 * entries.ends.length + 1).fill(-1);
    let start = 0;
    entries.ends.forEach((end, entry) => {
      let slot = this.#firstSlot(entries.keys, start, end);
      while (this.#slots[slot] !== -1) slot = (slot + 1) % this.#slots.length;
      this.#slots[slot] = entry;
      start = end;
    });
  }

  get(key: string): number | undefined {
    const { keys, ends, values } = this.#entries;
    const slots = this.#slots;
    let slot = this.#firstSlot(key, 0, key.length);
    for (; slots[slot] !== -1; slot = (slot + 1) % slots.length) {
      const entry = slots[slot] as number;
      const start = ends[entry - 1] ?? 0;
      if (ends[entry] === start + key.length && keys.startsWith(key, start)) return values[entry];
    }
    return undefined;
  }

  has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  /** By the FNV-1a hash. */
  #firstSlot(text: string, start: number, end: number): number {
    let hash = 0x811c9dc5;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
    return (hash >>> 1) % this.#slots.length;
  }
}
