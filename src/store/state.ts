import type { Directory, Principal } from "../core/access.js";
import { KbError } from "../core/errors.js";
import type { Diagnostic } from "../core/passage.js";
import type { Recipe } from "../core/recipe.js";

/** Raise it only together with a tested migration from the version before. */
export const FORMAT_VERSION = 1;

export interface IndexName {
  table: string;
  recipe: Recipe;
}

export interface Manifest {
  format: number;
  /** What searches read. */
  active: IndexName;
  /** Being built for a changed recipe. */
  next?: IndexName;
}

export interface SourceState {
  type: string;
  readers?: "inherit" | Principal[];
  schedule?: string;
  /** When the last sync began that read the whole source. */
  syncedAt?: string;
  /** Why the last sync did not. */
  error?: string;
  failed: Diagnostic[];
  skipped: Diagnostic[];
  warnings: Diagnostic[];
}

/** Everything in the store other than documents. */
export interface State {
  manifest?: Manifest;
  sources: Map<string, SourceState>;
  directories: Map<string, Directory>;
}

export interface StateRow {
  key: string;
  /** JSON. */
  value: string;
}

export function toState(rows: StateRow[], location: string): State {
  const state: State = { sources: new Map(), directories: new Map() };
  for (const { key, value } of rows) {
    const [kind, name = ""] = key.split("/");
    if (kind === "manifest")
      state.manifest = JSON.parse(value.replaceAll('"literacy":', '"scripts":'));
    if (kind === "source") state.sources.set(name, JSON.parse(value));
    if (kind === "directory") state.directories.set(name, JSON.parse(value));
  }
  if (state.manifest && state.manifest.format !== FORMAT_VERSION) {
    throw new KbError(
      `The store at ${location} has format ${state.manifest.format}, and this release reads format ` +
        `${FORMAT_VERSION}. Upgrade kb-mcp, or name another store in kb.yaml.`,
    );
  }
  return state;
}
