import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { ConnectorContext } from "../../src/core/connector.js";
import { messageOf } from "../../src/core/errors.js";
import { type GitCall, git } from "../../src/kit/git/command.js";
import { HistoryCache, type Revision, SHALLOW } from "../../src/kit/git/history-cache.js";
import type { SourceFile } from "./file.js";
import { liesUnder } from "./folder.js";
import type { Selection } from "./selection.js";

export type ChangeOf = (id: string) => Pick<SourceFile, "change" | "isEdited">;

interface State extends Revision {
  /** The documents that are as they were committed, from the top of the repository. */
  paths: string[];
  edited: Set<string>;
}

/** The history of a folder that lies in a git checkout. Nothing in the checkout is changed. */
export class Checkout {
  readonly #selection: Selection;
  readonly #context: ConnectorContext;
  readonly #history: HistoryCache;

  constructor(selection: Selection, context: ConnectorContext) {
    this.#selection = selection;
    this.#context = context;
    this.#history = new HistoryCache(context.cacheDir);
  }

  /** The last commits of the documents `within` a path, other than those edited since. */
  async changes(root: string, within: string, signal: AbortSignal): Promise<ChangeOf> {
    const changeOf = await this.#ifCheckout(root, signal, async (call): Promise<ChangeOf> => {
      const state = await this.#state(root, within, call);
      const changes = await this.#history.changes(state, state.paths, call);
      // On macOS, git composes the accents that the file system keeps apart.
      return (id) => ({
        change: changes.get(state.folder + id) ?? changes.get(state.folder + id.normalize()),
        isEdited: state.edited.has(state.folder + id),
      });
    });
    return changeOf ?? (() => ({}));
  }

  /** Whether git once had files in these folders, and has been told that they are all deleted. */
  async hasDeleted(root: string, folders: string[], signal: AbortSignal): Promise<boolean> {
    const pathspec = ["--", ...folders.map((folder) => `:(literal)${folder}`)];
    const isDeleted = await this.#ifCheckout(root, signal, async (call) => {
      if ((await git(["ls-files", ...pathspec], call)).length > 0) return false;
      return (await git(["rev-list", "-1", "--all", ...pathspec], call)).length > 0;
    });
    return isDeleted ?? false;
  }

  /** Only warns. */
  async inspect(root: string, signal: AbortSignal): Promise<void> {
    await this.#ifCheckout(root, signal, (call) => this.#state(root, ".", call));
  }

  /** Dates are not worth failing a sync for, which would hold up changes of access too. */
  async #ifCheckout<Result>(
    root: string,
    signal: AbortSignal,
    work: (call: GitCall) => Promise<Result>,
  ): Promise<Result | undefined> {
    if (!liesUnder(".git", root)) return undefined;
    try {
      // Otherwise git status would lock the index, and start the user's file monitor.
      const env = { GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0" };
      return await work({ cwd: root, signal, env, config: [["core.fsmonitor", ""]] });
    } catch (error) {
      signal.throwIfAborted();
      this.#context.warn(
        `Pages are dated by their files, as the git history cannot be read: ${messageOf(error)}`,
      );
      return undefined;
    }
  }

  async #state(root: string, within: string, call: GitCall): Promise<State> {
    const pathspec = ["-z", "--", `:(literal)${within}`];
    const questions = ["--show-prefix", "--is-shallow-repository", "--git-path", "shallow"];
    const status = ["status", "--porcelain", "--no-renames", "-uno", "--ignore-submodules"];
    const [answers, tracked, edited] = await Promise.all([
      git(["rev-parse", ...questions, "--revs-only", "HEAD"], call),
      git(["ls-files", ...pathspec], call),
      git([...status, ...pathspec], call),
    ]);
    const [folder = "", isShallow, shallowFile = "", commit = ""] = answers.toString().split("\n");
    const isEdited = new Set(fieldsOf(edited).map((line) => line.slice("XY ".length)));
    const paths = fieldsOf(tracked)
      .filter((id) => this.#selection.formatOf(id) && !isEdited.has(folder + id))
      .map((id) => folder + id);
    const state = { commit, folder, paths, edited: isEdited };
    if (isShallow !== "true") return state;
    if (paths.length > 0) this.#context.warn(SHALLOW);
    return { ...state, boundary: await readFile(resolve(root, shallowFile), "utf8") };
  }
}

function fieldsOf(output: Buffer): string[] {
  return output.toString().split("\0").filter(Boolean);
}
