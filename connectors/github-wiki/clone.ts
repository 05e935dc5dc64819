import { existsSync } from "node:fs";
import { mkdir, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { GitError, git, gitOutput } from "./git.js";
import type { Remote } from "./remote.js";

export interface TreeFile {
  path: string;
  blob: string;
  bytes: number;
}

const REF = "refs/heads/wiki";
const LEFTOVER = /\.lock$|(^|[\\/])tmp_\w+$/;

/**
 * A bare copy of the wiki. Nothing is checked out, because page names may be illegal as file names.
 * It records no remote, so a changed address is no different from a force-push.
 */
export class Clone {
  readonly #gitDir: string;
  readonly #remote: Remote;

  constructor(cacheDir: string, remote: Remote) {
    this.#gitDir = join(cacheDir, "wiki.git");
    this.#remote = remote;
  }

  get exists(): boolean {
    return existsSync(this.#gitDir);
  }

  /** Fetches unless it is at `head` already. Returns its commit, which may be newer than `head`. */
  async update(head: string, signal: AbortSignal): Promise<string> {
    if (this.exists && (await this.#commit(signal)) === head) return head;
    await mkdir(this.#gitDir, { recursive: true, mode: 0o700 });
    await this.#removeLeftovers();
    await this.#git(["init", "--bare", "--quiet", "--template="], signal);
    await this.#remote.fetchInto(this.#gitDir, REF, signal);
    return this.#commit(signal);
  }

  async remove(): Promise<void> {
    await rm(this.#gitDir, { recursive: true, force: true, maxRetries: 3 });
  }

  /** Regular files only: no symbolic links or submodules. */
  async files(commit: string, signal: AbortSignal): Promise<TreeFile[]> {
    const listing = await this.#git(["ls-tree", "-r", "-z", "-l", "--full-tree", commit], signal);
    const records = listing.toString().split("\0");
    return records.flatMap((record) => {
      const [, blob, size, path] = /^100\d+ blob (\w+) +(\w+)\t(.+)$/s.exec(record) ?? [];
      if (!blob || !path) return [];
      if (size === "BAD") throw new GitError(`the object of ${path} is unreadable`);
      return { path, blob, bytes: Number(size) };
    });
  }

  /** The text of each blob, from one process. */
  async texts(blobs: string[], signal: AbortSignal): Promise<Map<string, string>> {
    const input = blobs.map((blob) => `${blob}\n`).join("");
    const call = { gitDir: this.#gitDir, signal, input };
    const output = await git(["cat-file", "--batch=%(objectsize)"], call);
    const decoder = new TextDecoder();
    const texts = new Map<string, string>();
    let offset = 0;
    for (const blob of blobs) {
      const start = output.indexOf("\n", offset) + 1;
      const size = Number(output.toString("ascii", offset, start));
      if (Number.isNaN(size)) throw new GitError(`object ${blob} is missing`);
      texts.set(blob, decoder.decode(output.subarray(start, start + size)));
      offset = start + size + 1;
    }
    return texts;
  }

  /** When each path last changed, from one walk back through history that ends at the last find. */
  async dates(commit: string, paths: string[], signal: AbortSignal): Promise<Map<string, Date>> {
    // No path starts with a slash, so one marks a date. `-c` adds the files that a merge changed.
    const format = ["--format=/%ct", "--name-only", "-z", "-c", "--root", "--date-order"];
    const args = ["log", ...format, "--no-renames", "--no-show-signature", commit, "--"];
    const wanted = new Set(paths);
    const dates = new Map<string, Date>();
    let date = new Date(0);
    for await (const field of fields(gitOutput(args, { gitDir: this.#gitDir, signal }))) {
      // A newline parts each date from its first path.
      const path = wanted.has(field) ? field : field.replace(/^\n/, "");
      if (field.startsWith("/")) date = new Date(Number(field.slice(1)) * 1000);
      else if (wanted.delete(path)) dates.set(path, date);
      if (wanted.size === 0) break;
    }
    return dates;
  }

  /** Empty before the first complete fetch. */
  async #commit(signal: AbortSignal): Promise<string> {
    const output = await this.#git(["for-each-ref", "--format=%(objectname)", REF], signal);
    return output.toString().trim();
  }

  /** Only one process syncs at a time, so any lock or partial download is from a killed one. */
  async #removeLeftovers(): Promise<void> {
    const names = await readdir(this.#gitDir, { recursive: true });
    for (const name of names.filter((one) => LEFTOVER.test(one))) {
      await rm(join(this.#gitDir, name), { recursive: true, force: true });
    }
  }

  #git(args: string[], signal: AbortSignal): Promise<Buffer> {
    return git(args, { gitDir: this.#gitDir, signal });
  }
}

async function* fields(output: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let unfinished = "";
  for await (const bytes of output) {
    const parts = (unfinished + decoder.decode(bytes, { stream: true })).split("\0");
    unfinished = parts.pop() ?? "";
    yield* parts;
  }
}
