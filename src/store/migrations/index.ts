import { KbError } from "../../core/errors.js";
import type { Recipe } from "../../core/recipe.js";
import type { StoredDocument } from "../rows.js";
import { FORMAT_VERSION, type State } from "../state.js";
import { fromFormat1 } from "./from-format-1.js";
import { documentFromFormat2, fromFormat2 } from "./from-format-2.js";

// A migration changes the state in memory. Readers apply it each time that they open the store, and
// the first writer stores its result in one commit, so a crash leaves the old format or the new.
// Rows are never changed in place: a new layout comes with a new recipe, whose index is built
// beside the old one.

/** By the format that they start from. Each leads to the next. */
const MIGRATIONS: Record<number, (state: State) => State> = { 1: fromFormat1, 2: fromFormat2 };

export function migrated(stored: State, location: string): State {
  const from = stored.manifest?.format ?? FORMAT_VERSION;
  let state = stored;
  for (let format = from; format !== FORMAT_VERSION; format++) {
    const migration = MIGRATIONS[format];
    if (!migration) {
      throw new KbError(
        `The store at ${location} has format ${from}, and this release reads formats up to ` +
          `${FORMAT_VERSION}. Upgrade kb-mcp, or name another store in kb.yaml.`,
      );
    }
    state = { ...migration(state), migratedFrom: from };
  }
  return state;
}

/** For a document that is read from an index, which is of the format that its recipe states. */
export function migratedDocument(stored: StoredDocument, { format = 2 }: Recipe): StoredDocument {
  return format <= 2 ? documentFromFormat2(stored) : stored;
}
