import { type GitCall, gitFields } from "./command.js";

/** The last commit that changed what a file says. */
export interface Change {
  /** ISO 8601. */
  updatedAt: string;
  /** Absent where a shallow clone's history ends: the file may be older than that commit. */
  author?: string;
}

export interface Walk {
  /** A commit, or a range of commits. */
  revisions: string;
  /** From the top of the repository. */
  paths: string[];
  /** A folder that holds all the paths. Commits outside it are passed over quickly. */
  folder?: string;
  shallow?: boolean;
  /** Commits that count only for the files that they add, such as those that reformat. */
  ignored?: string[];
}

/** No path starts with a slash, so one marks a commit. `-c` adds the files that a merge changed. */
const FORMAT = ["--format=/%H/%at/%p/%aN", "--raw", "--no-abbrev", "-z", "-c", "--root"];
const ORDER = ["--date-order", "--find-renames=100%", "--full-diff"];
/** The user's own git settings could turn these on. */
const PLAIN = ["--no-follow", "--no-relative", "--no-show-signature", "--no-color"];

interface Touch {
  commit: string;
  change: Change;
  path: string;
  /** Its path before the commit. */
  from: string;
  kind: "added" | "edited" | "kept";
}

/** When each path last changed, from one walk back through history that ends at the last find. */
export async function lastChanges(walk: Walk, call: GitCall): Promise<Map<string, Change>> {
  const { folder = "" } = walk;
  const ignored = new Set(walk.ignored);
  /** Each file's present path, by the one that it had at this point of the history. */
  const wanted = new Map(walk.paths.map((path) => [path, path]));
  const changes = new Map<string, Change>();
  const arrivals = new Map<string, Map<string, string>>();
  if (wanted.size === 0) return changes;
  for await (const { commit, change, path, from, kind } of touches(walk, call)) {
    const present = wanted.get(path);
    if (present === undefined) continue;
    // A move counts only if nothing earlier is found.
    changes.set(present, change);
    wanted.delete(path);
    if (kind === "kept" || (kind === "edited" && ignored.has(commit))) {
      if (from.startsWith(folder)) wanted.set(from, present);
      else arrivals.set(commit, (arrivals.get(commit) ?? new Map()).set(from, present));
    }
    if (wanted.size === 0) break;
  }

  for (const [commit, moved] of arrivals) {
    const outside = { ...walk, revisions: `${commit}^`, paths: [...moved.keys()], folder: "" };
    for (const [from, change] of await lastChanges(outside, call)) {
      changes.set(moved.get(from) as string, change);
    }
  }
  return changes;
}

/** What each commit did to each file, the newest first. */
export async function* touches(walk: Omit<Walk, "paths">, call: GitCall): AsyncGenerator<Touch> {
  const { revisions, folder, shallow } = walk;
  const pathspec = folder ? [`:(top,literal)${folder}`] : [];
  const options = [...FORMAT, ...ORDER, ...PLAIN, "--encoding=UTF-8"];
  const fields = gitFields(["log", ...options, revisions, "--", ...pathspec], call);
  const next = async (): Promise<string> => (await fields.next()).value ?? "";
  let head: Pick<Touch, "commit" | "change"> | undefined;
  for await (const field of fields) {
    const [, commit, seconds, parents, author] =
      /^\/(\w+)\/(\d*)\/([^/]*)\/(.*)$/s.exec(field) ?? [];
    if (commit) {
      const updatedAt = new Date(Number(seconds) * 1000).toISOString();
      head = { commit, change: shallow && !parents ? { updatedAt } : { updatedAt, author } };
    }
    // A colon for each parent, then modes, the parents' blobs, the new blob and a status.
    const [, colons, ids = "", status = ""] = /^\n?(:+)(?:\d{6} )+(.*) (\w+)$/.exec(field) ?? [];
    if (!head || !colons) continue;
    const from = await next();
    const path = colons === ":" && status.startsWith("R") ? await next() : from;
    const [blob, ...before] = ids.split(" ").reverse();
    const kind = before.includes(blob as string) ? "kept" : status === "A" ? "added" : "edited";
    if (status !== "D") yield { ...head, path, from, kind };
  }
}
