import type { Principal } from "../core/access.js";
import type { FolderRule } from "../core/connector.js";
import { fingerprint } from "../core/hash.js";
import { foldPath, Globs } from "../text/globs.js";
import type { Source } from "./types.js";

/** Files that lie within a source's folder, and that another source indexes in its place. */
export interface InnerSource {
  name: string;
  /** A glob within the outer source. */
  pattern: string;
  readers?: Principal[];
}

/** What kb.yaml says of a source's documents by where they lie. */
export class FolderRules {
  readonly all: FolderRule[];
  readonly inner: InnerSource[];
  /** Changes whenever a rule does. Absent if there are none. */
  readonly id: string | undefined;
  readonly #globs: Globs;
  readonly #innerGlobs: Globs;

  constructor(all: FolderRule[], inner: InnerSource[]) {
    this.all = all;
    this.inner = inner;
    this.#globs = new Globs(all.map(({ pattern }) => pattern));
    this.#innerGlobs = new Globs(inner.map(({ pattern }) => pattern));
    const rules = [
      ...all.map(({ pattern, readers }) => [pattern, readers]),
      ...inner.map(({ pattern }) => pattern),
    ];
    this.id = rules.length > 0 ? fingerprint(JSON.stringify(rules)) : undefined;
  }

  matching(id: string): FolderRule[] {
    return this.#globs.matching(id).map((index) => this.all[index] as FolderRule);
  }

  /** The rules that match none of these documents. */
  idle(ids: Iterable<string>): FolderRule[] {
    return this.#globs.idle(ids).map((index) => this.all[index] as FolderRule);
  }

  leavesOut(id: string): boolean {
    return this.#innerGlobs.matches(id);
  }
}

type Placed = Omit<Source, "folders">;

/** Otherwise the outer of two sources would serve the inner one's files to its own readers. */
export function withFolderRules(sources: Placed[]): Source[] {
  return sources.map((source) => {
    const rules = source.definition.folderRules?.(source.options) ?? [];
    const inner = sources.flatMap((other) =>
      patternsWithin(source, other).map((pattern) => ({
        name: other.name,
        pattern,
        readers: Array.isArray(other.readers) ? other.readers : undefined,
      })),
    );
    return { ...source, folders: new FolderRules(rules, inner) };
  });
}

function patternsWithin({ place: outer }: Placed, { place: inner, readers }: Placed): string[] {
  if (!outer || !inner) return [];
  const [above, below] = [outer.root, inner.root];
  if (below.length > above.length && foldPath(below).startsWith(foldPath(above))) {
    return [below.slice(above.length, -1)];
  }
  // In one folder, a source that picks some files and restricts them is the inner one.
  const isRestricted = Array.isArray(readers) && !readers.includes("everyone");
  return above === below && !outer.include && isRestricted ? (inner.include ?? []) : [];
}
