import { type GitCall, gitFields } from "./command.js";

/** The last commit that touched a file. */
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
}

/** No path starts with a slash, so one marks a commit. `-c` adds the files that a merge changed. */
const FORMAT = ["--format=/%at/%p/%aN", "--name-only", "-z", "-c", "--root", "--date-order"];
/** The user's own git settings could turn these on. */
const PLAIN = ["--no-renames", "--no-follow", "--no-relative", "--no-show-signature", "--no-color"];

/** When each path last changed, from one walk back through history that ends at the last find. */
export async function lastChanges(walk: Walk, call: GitCall): Promise<Map<string, Change>> {
  const { revisions, paths, folder, shallow } = walk;
  const wanted = new Set(paths);
  const changes = new Map<string, Change>();
  if (wanted.size === 0) return changes;
  const pathspec = folder ? [`:(top,literal)${folder}`] : [];
  const args = ["log", ...FORMAT, ...PLAIN, "--encoding=UTF-8", revisions, "--", ...pathspec];
  let change: Change | undefined;
  for await (const field of gitFields(args, call)) {
    const [header, seconds, parents, author] = /^\/(\d*)\/([^/]*)\/(.*)$/s.exec(field) ?? [];
    // A newline parts each commit from its first path.
    const path = wanted.has(field) ? field : field.replace(/^\n/, "");
    if (header) {
      const updatedAt = new Date(Number(seconds) * 1000).toISOString();
      change = shallow && !parents ? { updatedAt } : { updatedAt, author };
    } else if (change && wanted.delete(path)) changes.set(path, change);
    if (wanted.size === 0) break;
  }
  return changes;
}
