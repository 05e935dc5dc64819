import { type GitCall, GitError, git } from "./command.js";

export interface TreeFile {
  path: string;
  blob: string;
  size: number;
}

export interface Tree {
  /** Regular files only. */
  files: TreeFile[];
  /** The paths of symbolic links and submodules. */
  links: string[];
}

export async function readTree(commit: string, call: GitCall): Promise<Tree> {
  const listing = await git(["ls-tree", "-r", "-z", "-l", "--full-tree", commit], call);
  const tree: Tree = { files: [], links: [] };
  for (const record of listing.toString().split("\0")) {
    const [, mode, blob, size, path] = /^(\d+) \w+ (\w+) +(\S+)\t(.+)$/s.exec(record) ?? [];
    if (!blob || !path) continue;
    if (size === "BAD") throw new GitError(`the object of ${path} is unreadable`);
    if (mode?.startsWith("100")) tree.files.push({ path, blob, size: Number(size) });
    else tree.links.push(path);
  }
  return tree;
}

/** The content of each blob, from one process. */
export async function readBlobs(blobs: string[], call: GitCall): Promise<Map<string, Buffer>> {
  const input = blobs.map((blob) => `${blob}\n`).join("");
  const output = await git(["cat-file", "--batch=%(objectsize)"], { ...call, input });
  const contents = new Map<string, Buffer>();
  let offset = 0;
  for (const blob of blobs) {
    const start = output.indexOf("\n", offset) + 1;
    const size = Number(output.toString("ascii", offset, start));
    if (Number.isNaN(size)) throw new GitError(`object ${blob} is missing`);
    contents.set(blob, output.subarray(start, start + size));
    offset = start + size + 1;
  }
  return contents;
}
