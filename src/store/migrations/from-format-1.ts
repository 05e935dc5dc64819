import type { EmbeddingProfile } from "../../core/recipe.js";
import type { ScriptSupport } from "../../core/scripts.js";
import type { IndexName, Manifest, State } from "../state.js";

/** Format 2 calls a model's `literacy` its `scripts`. Its new indexes also have two more columns. */
export function fromFormat1(state: State): State {
  const { active, next } = state.manifest as Manifest;
  return {
    ...state,
    manifest: { format: 2, active: renamed(active), next: next && renamed(next) },
  };
}

function renamed({ table, recipe }: IndexName): IndexName {
  const { literacy, ...rest } = recipe.embedding as EmbeddingProfile & { literacy?: ScriptSupport };
  return {
    table,
    recipe: { ...recipe, embedding: { ...rest, scripts: literacy ?? rest.scripts } },
  };
}

export interface Columns {
  summary: "summary" | "details";
  hasLinks: boolean;
}

/** An index of format 1 has no links, and its details hold what a summary would. */
export function columnsOf(names: string[]): Columns {
  return {
    summary: names.includes("summary") ? "summary" : "details",
    hasLinks: names.includes("links"),
  };
}
