import { LRUCache } from "lru-cache";
import { type Config, unknownSource } from "../config/config.js";
import {
  type Access,
  admits,
  type Directory,
  NOBODY,
  type Principal,
  principalsOf,
  type Reader,
} from "../core/access.js";
import type { Filters, Rule } from "../core/passage.js";
import type { Scope } from "../store/scope.js";
import type { SourceState, State } from "../store/state.js";
import type { View } from "../store/store.js";

export type ServedSource = { name: string } & Pick<SourceState, "type" | "readers" | "schedule">;

/** Whoever runs the operator's commands, and so could read the store's files anyway. */
export const OWNER = Symbol("the store's owner");

/** What one reader may see of the store. */
export interface Visible {
  sources: ServedSource[];
  /** Absent before the first sync. */
  scope?: Scope;
}

/** Every way in to documents passes through here. */
export async function visibleTo(
  config: Config,
  { state, snapshot }: View,
  reader: Reader | typeof OWNER,
  filters: Filters = {},
): Promise<Visible> {
  const open = servedSources(config, state).filter(
    ({ name, readers }) =>
      reader === OWNER || !Array.isArray(readers) || admits([readers], held(state, reader, name)),
  );
  const names = open.map(({ name }) => name);
  const unknown = filters.sources?.find((name) => !names.includes(name));
  if (unknown !== undefined) throw unknownSource(unknown, names);
  const sources = open.filter(
    ({ name }) => !filters.sources?.length || filters.sources.includes(name),
  );

  const checks = new Map<string, (rule: Rule) => boolean>();
  for (const source of sources) {
    const principals = reader === OWNER ? undefined : held(state, reader, source.name);
    checks.set(source.name, (rule) => !principals || admits(levelsOf(source, rule), principals));
  }
  const permits = (rule: Rule): boolean => checks.get(rule.source)?.(rule) ?? false;
  return { sources, scope: await snapshot?.scope(permits, filters) };
}

/** A replica's kb.yaml may leave out the sources. It then serves those that state their readers. */
function servedSources(config: Config, state: State): ServedSource[] {
  if (config.sources.length > 0) return config.sources;
  return [...state.sources].flatMap(([name, source]) =>
    source.readers ? { ...source, name } : [],
  );
}

/** The stored rule and the present `readers`, so that tightening kb.yaml does not wait for a sync. */
export function levelsOf({ readers }: ServedSource, rule: Rule): Access {
  if (readers === "inherit") return rule.inherited ? rule.access : NOBODY;
  return readers ? [readers, ...rule.access] : rule.access;
}

/** A directory can hold tens of thousands of people. It is replaced, never changed. */
const resolved = new WeakMap<Directory, LRUCache<string, Set<Principal>>>();

export function held(state: State, reader: Reader, source: string): Set<Principal> {
  const directory = state.directories.get(source);
  if (!directory) return principalsOf(reader, source);
  const known = resolved.get(directory) ?? new LRUCache<string, Set<Principal>>({ max: 1000 });
  resolved.set(directory, known);
  const key = JSON.stringify(reader);
  const principals = known.get(key) ?? principalsOf(reader, source, directory);
  known.set(key, principals);
  return principals;
}
