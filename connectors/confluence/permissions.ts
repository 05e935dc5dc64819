import { type Access, NOBODY, type Principal } from "../../src/core/access.js";
import { KbError } from "../../src/core/errors.js";
import { type Api, isUnreadable } from "./api.js";
import { type People, SITE_USERS, type Space, type TreeNode } from "./edition.js";
import type { Lineage } from "./tree.js";
import { readViewers } from "./v1.js";

export interface Verdict {
  access: Access;
  warning?: string;
}

class UnreadableRule extends KbError {}

/** The rules of one space, each read at most once. */
export class Permissions {
  readonly #api: Api;
  readonly #people: People;
  readonly #space: Space;
  readonly #viewers = new Map<string, Promise<Principal[]>>();
  #spaceViewers: Promise<Principal[]> | undefined;

  constructor(api: Api, people: People, space: Space) {
    this.#api = api;
    this.#people = people;
    this.#space = space;
  }

  /** A reader needs the site, the space, every restricted ancestor and the page. */
  async of(page: TreeNode, { ancestors, unreadable }: Lineage): Promise<Verdict> {
    if (unreadable) {
      return denied(
        `the ${unreadable.type} ${unreadable.id} above it cannot be read. ` +
          "Let the token's account view that, or move the page.",
      );
    }
    try {
      const [space, ...restrictions] = await Promise.all([
        this.#spaceLevel(),
        ...[...ancestors, page].map((node) => this.#viewersOf(node)),
      ]);
      const levels = restrictions.filter((level) => level.length > 0);
      if (!space.includes("everyone")) levels.unshift(space);
      return { access: levels.length > 0 ? [[`team:${SITE_USERS}`], ...levels] : [] };
    } catch (error) {
      if (error instanceof UnreadableRule) return denied(error.message);
      throw error;
    }
  }

  #spaceLevel(): Promise<Principal[]> {
    this.#spaceViewers ??= this.#rule(
      `the permissions of space ${this.#space.key}`,
      this.#people.viewers(this.#space),
    );
    return this.#spaceViewers;
  }

  /** Sources disagree on whether somebody listed only as an editor may view, so they may not. */
  #viewersOf({ id, type, viewers: known }: TreeNode): Promise<Principal[]> {
    let viewers = this.#viewers.get(id);
    if (!viewers) {
      const reading = known ?? readViewers(this.#api, id);
      viewers = this.#rule(`the restrictions of ${type} ${id}`, reading);
      this.#viewers.set(id, viewers);
    }
    return viewers;
  }

  async #rule(
    name: string,
    reading: Principal[] | Promise<Principal[] | undefined>,
  ): Promise<Principal[]> {
    let principals: Principal[] | undefined;
    try {
      principals = await reading;
    } catch (error) {
      if (!isUnreadable(error)) throw error;
      throw new UnreadableRule(`${name} cannot be read. ${error.message}`, { cause: error });
    }
    if (!principals) throw new UnreadableRule(`${name} came without their users and groups.`);
    return [...new Set(principals)].sort();
  }
}

function denied(reason: string): Verdict {
  return { access: NOBODY, warning: `Hidden from everyone, because ${reason}` };
}
