import { existsSync, opendirSync, realpathSync, statSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { fdir } from "fdir";
import { codeOf, KbError, messageOf } from "../../src/core/errors.js";
import { isConvertible } from "../../src/kit/files.js";
import { globMatcher, type Matcher } from "./globs.js";
import type { Options } from "./options.js";

const NO_SUCH_FILE = new Set(["ENOENT", "ENOTDIR", "ELOOP", "ENAMETOOLONG"]);

export function isMarkdown(name: string): boolean {
  return /\.(md|markdown|mdx|txt)$/i.test(name);
}

export function isDocument(name: string): boolean {
  return isMarkdown(name) || isConvertible(name);
}

/** Also rules out "..", absolute paths, and the "~$" lock files of Word. */
function isHidden(name: string): boolean {
  return name === "" || name.startsWith(".") || name.startsWith("~$") || name === "node_modules";
}

export function idOf(relativePath: string): string {
  return relativePath.replaceAll(sep, "/");
}

/**
 * Which files are documents. Symbolic links inside the folder are never followed: one could lead
 * out of it, or show a restricted page under an open name.
 */
export class Folder {
  readonly path: string;
  readonly #include: Matcher[];
  readonly #exclude: Matcher[];

  constructor(path: string, { include = ["**"], exclude }: Options) {
    this.path = path;
    this.#include = include.map(globMatcher);
    this.#exclude = exclude.map(globMatcher);
  }

  /** Where the folder is now: a deployment may switch a link to it at any time. */
  root(): string {
    try {
      opendirSync(this.path).closeSync();
      return realpathSync.native(this.path);
    } catch (error) {
      throw this.#unreadable(error);
    }
  }

  /** Whether the folder is an Obsidian vault, or lies in one. */
  isVault(): boolean {
    for (let path = this.path; path !== dirname(path); path = dirname(path)) {
      if (existsSync(join(path, ".obsidian"))) return true;
    }
    return false;
  }

  /** Whether this file or folder is left out, with everything under it. */
  skips(id: string): boolean {
    return id.split("/").some(isHidden) || this.#exclude.some((matches) => matches(id));
  }

  chooses(id: string): boolean {
    return isDocument(id) && !this.skips(id) && this.#include.some((matches) => matches(id));
  }

  ids(root: string): string[] {
    const prefix = join(root, sep);
    const crawler = new fdir({ excludeSymlinks: true })
      .withErrors()
      .withBasePath()
      .exclude((_name, path) => this.skips(idOf(path.slice(prefix.length, -1))));
    try {
      const paths = crawler.crawl(root).sync();
      const ids = paths.map((path) => idOf(path.slice(prefix.length)));
      return ids.filter((id) => this.chooses(id)).sort();
    } catch (error) {
      throw this.#unreadable(error);
    }
  }

  /** The file with this id, if `ids` would list it. */
  locate(id: string): string | undefined {
    const root = this.root();
    if (id.includes("\0") || idOf(id) !== id || !this.chooses(id)) return undefined;
    const path = join(root, id);
    try {
      return realpathSync.native(path) === path && statSync(path).isFile() ? path : undefined;
    } catch (error) {
      if (NO_SUCH_FILE.has(codeOf(error) ?? "")) return undefined;
      throw this.#unreadable(error);
    }
  }

  #unreadable(cause: unknown): KbError {
    const messages: Record<string, string> = {
      ENOENT: `The folder ${this.path} is missing. Check its path, and that its disk is mounted.`,
      ENOTDIR: `${this.path} is not a folder. Name the folder that holds the pages.`,
    };
    const otherwise =
      `Cannot read all of ${this.path} (${messageOf(cause)}). ` +
      "Give this user permission, or list that subfolder under exclude.";
    return new KbError(messages[codeOf(cause) ?? ""] ?? otherwise, { cause });
  }
}
