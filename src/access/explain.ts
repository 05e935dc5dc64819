import type { Config } from "../config/config.js";
import { admits, canonicalAccess, type Principal, type Reader } from "../core/access.js";
import { NotFoundError } from "../core/errors.js";
import type { View } from "../store/store.js";
import { held, levelsOf, OWNER, type ServedSource, visibleTo } from "./gate.js";

export interface AccessExplanation {
  document: string;
  /** Null for a caller with no identity. */
  user: string | null;
  allowed: boolean;
  /** Everything that the user is, in this document's source. */
  holds: string[];
  /** Outermost first. None means that the document is open to everyone. */
  levels: { admits: string[]; matched: string[]; passed: boolean }[];
  notes: string[];
}

export async function explainAccess(
  config: Config,
  view: View,
  reader: Reader,
  document: string,
): Promise<AccessExplanation> {
  const everything = await visibleTo(config, view, OWNER);
  const stored = await everything.scope?.document(document);
  if (!stored) {
    throw new NotFoundError(
      `There is no document ${JSON.stringify(document)}. Use the name that a search gives, ` +
        "in the form source:id.",
    );
  }
  const { rule, warning } = stored.entry;
  const source = everything.sources.find(({ name }) => name === rule.source) as ServedSource;
  const principals = held(view.state, reader, source.name);
  const directory = view.state.directories.get(source.name);
  const names = new Map<string, string | undefined>([
    ...(directory?.accounts ?? []).map(({ id, email, login }) => [`account:${id}`, email ?? login]),
    ...(directory?.groups ?? []).map(({ id, name }) => [`team:${id}`, name]),
  ] as [string, string | undefined][]);
  const label = (one: Principal): string => (names.get(one) ? `${one} (${names.get(one)})` : one);

  const notes = warning ? [warning] : [];
  if (source.readers === "inherit" && !rule.inherited) {
    notes.push("The source's permissions have not been read yet. Run kb sync.");
  }
  if (directory && reader.name && ![...principals].some((one) => one.startsWith("account:"))) {
    notes.push(`No account in ${source.name} has this email. Name it under the user's accounts.`);
  }
  const { scope } = await visibleTo(config, view, reader);
  return {
    document,
    user: reader.name ?? null,
    // Asked of the same gate as a search, so that the two cannot differ.
    allowed: (await scope?.document(document)) !== undefined,
    holds: [...principals].map(label),
    levels: canonicalAccess(levelsOf(source, rule)).map((level) => ({
      admits: level.map(label),
      matched: level.filter((one) => principals.has(one)).map(label),
      passed: admits([level], principals),
    })),
    notes,
  };
}
