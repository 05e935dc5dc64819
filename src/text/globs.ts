import { posix } from "node:path";
import picomatch from "picomatch";

/** File systems differ over letter case and accents, and a rule must hold on all of them. */
export function foldPath(path: string): string {
  return path.normalize("NFC").toLowerCase();
}

/** A glob as paths are compared with it: folded, and without a slash at either end. */
export function normalGlob(glob: string): string {
  return posix.normalize(`/${foldPath(glob.trim())}/`).slice(1, -1) || "**";
}

/** False for the name of one file or folder, even one such as "HR (private)" or "[Old] HR". */
export function isWildcard(glob: string): boolean {
  return /[*?|]|\{.*,.*\}|\[.-.\]/.test(normalGlob(glob));
}

/** The folders above a path, topmost first. */
export function foldersAbove(path: string): string[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));
}

const PATTERN_SYNTAX = /[[\]{}()|"]/;

/** Globs that each match the paths that they name, and everything under those. */
export class Globs {
  readonly #byName = new Map<string, number[]>();
  readonly #patterns: { index: number; matches(path: string): boolean }[] = [];

  constructor(globs: string[]) {
    for (const [index, glob] of globs.map(normalGlob).entries()) {
      // Any glob may also be a folder's real name.
      this.#byName.set(glob, [...(this.#byName.get(glob) ?? []), index]);
      if (/[*?]/.test(glob) || PATTERN_SYNTAX.test(glob)) {
        this.#patterns.push({ index, matches: matcherOf(glob) });
      }
    }
  }

  /** The positions of the globs that match, ascending. Plain names cost nothing, however many. */
  matching(id: string): number[] {
    if (this.#byName.size === 0) return [];
    const path = foldPath(id);
    const named = [...foldersAbove(path), path].flatMap((name) => this.#byName.get(name) ?? []);
    const found = this.#patterns.filter(({ matches }) => matches(path)).map(({ index }) => index);
    return [...new Set([...named, ...found])].sort((a, b) => a - b);
  }

  matches(id: string): boolean {
    return this.matching(id).length > 0;
  }

  /** The positions of the globs that match none of these paths. */
  idle(ids: Iterable<string>): number[] {
    const idle = new Set([...this.#byName.values()].flat());
    for (const id of ids) {
      if (idle.size === 0) break;
      for (const index of this.matching(id)) idle.delete(index);
    }
    return [...idle].sort((a, b) => a - b);
  }
}

/** Compiling and running a pattern is slow, so a path must first have the pattern's longest word. */
function matcherOf(glob: string): (path: string) => boolean {
  const words = PATTERN_SYNTAX.test(glob) ? [] : glob.split(/[*?/]/);
  const longest = words.reduce((a, b) => (b.length > a.length ? b : a), "");
  let matches: picomatch.Matcher | undefined;
  return (path) => {
    if (!path.includes(longest)) return false;
    // Without the "s" flag a line break in a file's name would slip past "**".
    matches ??= picomatch([glob, `${glob}/**`], { dot: true, flags: "s" });
    return matches(path);
  };
}
