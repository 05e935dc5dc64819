import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { UsageError } from "../core/errors.js";
import { realFolder } from "../system/paths.js";
import { foldPath } from "../text/globs.js";
import { PLACEHOLDER, YamlFile } from "./yaml-file.js";

const NAME = "kb.yaml";

/**
 * `--dir` serves a folder to everyone, so it is refused where a kb.yaml restricts any of it. The
 * file is only read: loading it would run the plugins that it names.
 */
export async function refuseIfRestricted(dir: string): Promise<void> {
  const named = process.env.KB_CONFIG ? [resolve(process.env.KB_CONFIG)] : [];
  const folders = [...andAbove(dir), ...andAbove(process.cwd())];
  const files = [...named, ...folders.map((one) => join(one, NAME)), ...(await filesBelow(dir))];
  for (const file of new Set(files.filter(existsSync))) {
    const { sources } = (await YamlFile.read(file)).content().values as { sources?: object };
    for (const [name, source] of Object.entries(sources ?? {})) {
      if (!restricts(source ?? {}, dirname(file), dir)) continue;
      throw new UsageError(
        `${file} restricts pages of its source ${name}, and --dir would ignore that. ` +
          `Use --config ${file} instead, with --source or --under to narrow a search.`,
      );
    }
  }
}

function restricts(source: Record<string, unknown>, baseDir: string, dir: string): boolean {
  const { type, path = ".", remote = ".", readers = "everyone", folders } = source;
  const isOpen = [readers].flat().some((one) => one === "everyone" || one === "inherit");
  if (type !== "markdown" || (isOpen && Object.keys(folders ?? {}).length === 0)) return false;
  if (`${path}`.includes(PLACEHOLDER)) return true;
  const root = foldPath(realFolder(resolve(baseDir, `${remote}`, `${path}`)));
  const served = foldPath(realFolder(dir));
  return root.startsWith(served) || served.startsWith(root);
}

function andAbove(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...andAbove(dirname(folder))];
}

/** A folder that cannot be read fails the sync, which names it. */
async function filesBelow(folder: string): Promise<string[]> {
  const files: string[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    const path = join(folder, entry.name);
    if (entry.name === NAME) files.push(path);
    const isIndexed = !entry.name.startsWith(".") && entry.name !== "node_modules";
    if (entry.isDirectory() && isIndexed) files.push(...(await filesBelow(path)));
  }
  return files;
}
