import { type Access, type Directory, NOBODY, OPEN } from "../../src/core/access.js";
import type { Api, Repository } from "./api.js";

/** Pages name this team and not its members, so that a change of members rewrites no page. */
const TEAM = "collaborators";

/** Who may read the wiki. GitHub has no permissions for single pages. */
export class Permissions {
  readonly #api: Api;
  readonly #warn: (message: string) => void;

  constructor(api: Api, warn: (message: string) => void) {
    this.#api = api;
    this.#warn = warn;
  }

  async access(signal: AbortSignal): Promise<Access> {
    const repository = await this.#api.repository(signal);
    if (!repository.has_wiki) {
      this.#warn("The wiki is turned off in the repository's settings, so nobody may read it.");
      return NOBODY;
    }
    if (repository.visibility === "internal") {
      this.#warn(
        "The repository is internal, and GitHub may not list everyone who can read it. " +
          "Only its collaborators are admitted; to admit more, set readers to a list.",
      );
    }
    return isPublic(repository) ? OPEN : [[`team:${TEAM}`]];
  }

  async directory(signal: AbortSignal): Promise<Directory> {
    // Listing collaborators takes write access, which a public wiki should not call for.
    if (isPublic(await this.#api.repository(signal))) return { accounts: [], groups: [] };
    const collaborators = await this.#api.collaborators(signal);
    const accounts = collaborators.map(({ id, login }) => ({ id: String(id), login }));
    const members = accounts.map(({ id }) => id);
    return { accounts, groups: [{ id: TEAM, name: "Repository collaborators", members }] };
  }
}

function isPublic(repository: Repository): boolean {
  return !repository.private && (repository.visibility ?? "public") === "public";
}
