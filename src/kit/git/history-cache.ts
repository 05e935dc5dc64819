import { existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import PQueue from "p-queue";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { type GitCall, GitError, git } from "./command.js";
import { type Change, lastChanges, touches } from "./history.js";

export interface Revision {
  commit: string;
  /** From the top of the repository, with its last slash. Empty for the top itself. */
  folder: string;
  /** The commits at which a shallow clone ends. */
  boundary?: string;
}

export const SHALLOW =
  "The files are in a shallow git clone. Pages that are older than its history get the date of " +
  "its oldest commit, and no author. Run git fetch --unshallow there.";

const savedSchema = z.object({
  commit: z.string().regex(/^\w+$/),
  folder: z.string(),
  boundary: z.string().optional(),
  ignored: z.array(z.string()),
  changes: z.array(
    z.tuple([z.string(), z.object({ updatedAt: z.string(), author: z.string().optional() })]),
  ),
});

type Known = Revision & { ignored: string[]; changes: Map<string, Change> };

/** Keeps each file's last commit between syncs, so that only new commits are walked. */
export class HistoryCache {
  readonly #file: string;
  readonly #queue = new PQueue({ concurrency: 1 });
  #known: Known | undefined;

  constructor(cacheDir: string) {
    this.#file = join(cacheDir, "history.json");
  }

  /** `paths` start at the top of the repository, and are all in the commit. */
  async changes(revision: Revision, paths: string[], call: GitCall): Promise<Map<string, Change>> {
    if (paths.length === 0) return new Map();
    const { changes } = await this.#queue.add(() => this.#update(revision, paths, call));
    const found = paths.filter((path) => changes.has(path));
    return new Map(found.map((path) => [path, changes.get(path) as Change]));
  }

  async #update(revision: Revision, paths: string[], call: GitCall): Promise<Known> {
    const { commit, folder, boundary } = revision;
    this.#known ??= await this.#load();
    const known = this.#known;
    const ignored = known?.commit === commit ? known.ignored : await ignoredCommits(commit, call);
    const isUsable =
      known && `${known.ignored}` === `${ignored}` && (await leadsTo(known, revision, call));
    const old = isUsable ? known : undefined;
    if (old?.commit === commit && paths.every((path) => old.changes.has(path))) return old;

    const changes = new Map(old?.changes);
    if (old && old.commit !== commit) {
      const since = { revisions: `${old.commit}..${commit}`, folder };
      for await (const { path } of touches(since, call)) changes.delete(path);
    }
    const missing = paths.filter((path) => !changes.has(path));
    const walk = { revisions: commit, paths: missing, folder, shallow: !!boundary, ignored };
    for (const [path, change] of await lastChanges(walk, call)) changes.set(path, change);

    this.#known = { commit, folder, boundary, ignored, changes };
    await mkdir(dirname(this.#file), { recursive: true, mode: 0o700 });
    const saved = JSON.stringify({ ...this.#known, changes: [...changes] });
    await writeFileAtomic(this.#file, saved, { fsync: false, mode: 0o600 });
    return this.#known;
  }

  async #load(): Promise<Known | undefined> {
    if (!existsSync(this.#file)) return undefined;
    const text = await readFile(this.#file, "utf8");
    try {
      const saved = savedSchema.parse(JSON.parse(text));
      return { ...saved, changes: new Map(saved.changes) };
    } catch {
      // It is only a cache, and one walk makes it again.
      return undefined;
    }
  }
}

/** False after a force-push, a switch of branches, or a fetch that deepened a shallow clone. */
async function leadsTo(old: Revision, next: Revision, call: GitCall): Promise<boolean> {
  if (old.folder !== next.folder || old.boundary !== next.boundary) return false;
  if (old.commit === next.commit) return true;
  try {
    await git(["merge-base", "--is-ancestor", old.commit, next.commit], call);
    return true;
  } catch (error) {
    if (error instanceof GitError) return false;
    throw error;
  }
}

/** Those that the repository lists as only reformatting, in the file that GitHub and GitLab read too. */
async function ignoredCommits(commit: string, call: GitCall): Promise<string[]> {
  const input = `${commit}:.git-blame-ignore-revs\n`;
  const output = await git(["cat-file", "--batch=%(objecttype)"], { ...call, input });
  return output.toString().match(/^[\da-f]{40,64}(?=\s|$)/gm) ?? [];
}
