import { execFileSync } from "node:child_process";

export interface CommitOptions {
  date?: string;
  author?: string;
  /** Starts a new history, as a force-push does. */
  orphan?: boolean;
  branch?: string;
  /** The branch to start from, and another to merge. */
  from?: string;
  merge?: string;
}

/** Text or bytes write a file, `{ link }` a symbolic link, and null deletes. */
export type Changes = Record<string, string | Uint8Array | { link: string } | null>;

/** A real bare repository, written with fast-import so that any file name will do. */
export function wikiRepository(gitDir: string, defaultBranch = "master") {
  const git = (args: string[], input?: Buffer) =>
    execFileSync("git", ["--git-dir", gitDir, ...args], { input, encoding: "utf8" });
  git(["init", "--bare", "--quiet", "--template=", `--initial-branch=${defaultBranch}`]);
  const branches = new Set<string>();

  function commit(changes: Changes, options: CommitOptions = {}) {
    const { branch = defaultBranch, from = branch, merge, orphan, date, author = "Wiki" } = options;
    const seconds = Math.floor((date ? Date.parse(date) : Date.now()) / 1000);
    const stream: (string | Uint8Array)[] = [
      `commit refs/heads/${branch}\n`,
      `committer ${author} <wiki@example.com> ${seconds} +0000\ndata 4\nEdit\n`,
    ];
    if (branches.has(from) && !orphan) stream.push(`from refs/heads/${from}^0\n`);
    if (merge) stream.push(`merge refs/heads/${merge}^0\n`);
    for (const [path, content] of Object.entries(changes)) {
      const quoted = JSON.stringify(path);
      if (content === null) {
        stream.push(`D ${quoted}\n`);
        continue;
      }
      const isLink = typeof content === "object" && "link" in content;
      const bytes = Buffer.from(isLink ? content.link : content);
      stream.push(`M ${isLink ? 120000 : 100644} inline ${quoted}\ndata ${bytes.length}\n`);
      stream.push(bytes, "\n");
    }
    const input = Buffer.concat(stream.map((part) => Buffer.from(part)));
    git(["fast-import", "--quiet", "--force"], input);
    branches.add(branch);
  }

  return { gitDir, commit };
}
