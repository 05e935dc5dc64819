// What a listing cannot tell of a source's folders, and the connector is asked for.
import type { FolderRule } from "../../core/connector.js";
import type { StoredEntry } from "../../store/rows.js";
import { foldersAbove, isWildcard } from "../../text/globs.js";
import { contentOf, type Stored } from "../plan.js";
import type { Reading } from "../reading.js";

/** The rules of kb.yaml that may have lost their pages through a slip. */
export interface Doubts {
  /** They name a folder that does not exist. `source` is set for the folder of an inner source. */
  missing: (FolderRule & { source?: string })[];
  /** Their last pages have just left, as when a folder is renamed. Any new page may be theirs. */
  emptied: (FolderRule & { lost?: string })[];
  /** Wildcards that match nothing, just after an edit of the rules. */
  idle: FolderRule[];
  listed: Stored;
}

export const NO_DOUBTS: Doubts = { missing: [], emptied: [], idle: [], listed: new Map() };

const LEAST_PAGES_OF_A_DISK = 10;

export async function doubtsOf(
  { source, connector, signal }: Reading,
  listed: Stored,
  stored: Stored,
  areRulesNew: boolean,
): Promise<Doubts> {
  const unmatched = source.folders.idle(listed.keys());
  const inner = source.folders.inner.flatMap(({ name, pattern, readers }) =>
    readers && !readers.includes("everyone") ? { pattern, readers, source: name } : [],
  );
  const missing: Doubts["missing"] = [];
  for (const rule of [...unmatched, ...inner]) {
    if (isWildcard(rule.pattern)) continue;
    if ((await connector.probe?.(rule.pattern, signal)) === "missing") missing.push(rule);
  }
  const wildcards = unmatched.filter(({ pattern }) => isWildcard(pattern));
  // A wildcard may start with a folder's name, and so lose its pages to a renaming too.
  const ofFolders = unmatched.filter(
    (rule) =>
      missing.includes(rule) || (wildcards.includes(rule) && /^[^*?]+\//.test(rule.pattern)),
  );
  const gone = ofFolders.length > 0 ? [...stored.keys()].filter((id) => !listed.has(id)) : [];
  const lostBy = new Map(
    gone.flatMap((id) => source.folders.matching(id).map((rule) => [rule, id])),
  );
  const emptied = ofFolders.flatMap((rule) =>
    lostBy.has(rule) ? { ...rule, lost: lostBy.get(rule) } : [],
  );
  return { missing, emptied, idle: areRulesNew ? wildcards : [], listed };
}

export function missingFault({ missing }: Doubts): string | undefined {
  if (missing.length === 0) return undefined;
  const names = missing.map(({ pattern, source }) =>
    source ? `"${pattern}" (the source ${source})` : `"${pattern}" under folders`,
  );
  const subject = names.length > 5 ? [...names.slice(0, 5), `${names.length - 5} more`] : names;
  return (
    `${subject.join(", ")} ${names.length > 1 ? "do" : "does"} not exist, so no new or restricted ` +
    "page is opened. If it was mistyped or renamed, correct it in kb.yaml. If it is gone for good, remove it there. Then run kb sync."
  );
}

/** The folders that held many of the `gone` pages and now look like the place of an unmounted disk. */
export async function emptiedFolders(
  { connector, signal }: Reading,
  gone: StoredEntry[],
  listed: StoredEntry[],
  stored: Stored,
): Promise<Map<string, StoredEntry[]>> {
  const emptied = new Map<string, StoredEntry[]>();
  if (!connector.probe || gone.length < LEAST_PAGES_OF_A_DISK) return emptied;
  const moved = new Set(listed.filter(({ id }) => !stored.has(id)).map(contentOf));
  const byFolder = new Map<string, StoredEntry[]>();
  for (const entry of gone.filter((one) => !one.skipped && !moved.has(contentOf(one)))) {
    for (const folder of ["", ...foldersAbove(entry.id)]) {
      const pages = byFolder.get(folder) ?? [];
      pages.push(entry);
      byFolder.set(folder, pages);
    }
  }
  // A folder comes before those in it.
  for (const [folder, pages] of byFolder) {
    const isCovered = ["", ...foldersAbove(folder)].some((above) => emptied.has(above));
    if (isCovered || pages.length < LEAST_PAGES_OF_A_DISK) continue;
    if ((await connector.probe(folder, signal)) === "empty") emptied.set(folder, pages);
  }
  return emptied;
}

export function emptiedFault(emptied: Map<string, StoredEntry[]>): string | undefined {
  if (emptied.size === 0) return undefined;
  const findings = [...emptied].map(([folder, { length }]) => {
    const name = folder ? `The folder ${JSON.stringify(folder)}` : "The source's folder";
    return `${name} held ${length} documents and is now empty.`;
  });
  return (
    `${findings.join(" ")} A disk may not be mounted, so this sync kept them. ` +
    "If they are really gone, run kb sync --allow-deletes."
  );
}
