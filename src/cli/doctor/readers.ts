import { type Config, readerNamed, type Source } from "../../config/config.js";
import {
  type Access,
  admits,
  canonicalAccess,
  type Directory,
  foldName,
  type Principal,
  principalsOf,
} from "../../core/access.js";
import type { Entry } from "../../core/document.js";
import { toStoredEntry } from "../../sync/prepare.js";
import type { Remarks } from "./check.js";

const NAMES_SHOWN = 10;

/** Says who could read a document once it is synced: its rule, and the people whom that admits. */
export function describeReaders(
  config: Config,
  source: Source,
  entry: Entry,
  directory: Directory | undefined,
  { note, warn }: Remarks,
): void {
  const access = canonicalAccess(toStoredEntry(config, source, entry).rule.access);
  if (access.length === 0) {
    note("Everyone could read it.");
    return;
  }
  if (access.some((level) => level.length === 0)) {
    warn("Nobody could read it.");
    return;
  }

  const label = labeller(directory);
  const levels = access.map((level) => `[${someOf(level.map(label))}]`);
  note(`A reader must match ${levels.length > 1 ? "each of " : ""}${levels.join(", ")}.`);
  const people = admittedPeople(config, source, access, directory);
  if (people.length > 0) {
    note(
      `${people.length} ${people.length > 1 ? "people" : "person"} could read it: ${someOf(people)}.`,
    );
  } else if (directory) {
    warn("Nobody could read it: no account that it admits has an email or is named in kb.yaml.");
  } else {
    note("No user in kb.yaml could read it. People who sign in with such a group could.");
  }
}

/** Those whom kb.yaml lists or a rule names, and those whom the source knows by email. */
function admittedPeople(
  config: Config,
  source: Source,
  access: Access,
  directory: Directory | undefined,
): string[] {
  const inRules = access.flat().flatMap((one) => /^user:(.*)/.exec(one)?.[1] ?? []);
  const named = new Set([...Object.keys(config.users), ...inRules].map(foldName));
  const people = [...named].filter((name) =>
    admits(access, principalsOf(readerNamed(config, name), source.name, directory)),
  );

  // By account, since looking each of many thousand people up would take quadratic time.
  const held = new Map<string, Set<Principal>>();
  for (const { id } of directory?.accounts ?? [])
    held.set(id, new Set<Principal>([`account:${id}`]));
  for (const { id, members } of directory?.groups ?? []) {
    for (const member of members) held.get(member)?.add(`team:${id}`);
  }
  for (const { id, email } of directory?.accounts ?? []) {
    if (!email || named.has(foldName(email))) continue;
    if (admits(access, held.get(id) as Set<Principal>)) people.push(foldName(email));
  }
  return [...new Set(people)].sort();
}

function labeller(directory: Directory | undefined): (principal: Principal) => string {
  const names = new Map<string, string>();
  for (const { id, email, login } of directory?.accounts ?? []) {
    names.set(`account:${id}`, email ?? login ?? `account ${id}`);
  }
  for (const { id, name } of directory?.groups ?? []) names.set(`team:${id}`, name ?? id);
  return (principal) => names.get(principal) ?? principal;
}

function someOf(names: string[]): string {
  const shown = names.slice(0, NAMES_SHOWN).join(", ");
  return names.length > NAMES_SHOWN ? `${shown} and ${names.length - NAMES_SHOWN} more` : shown;
}
