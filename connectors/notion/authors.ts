import { LRUCache } from "lru-cache";
import type { Api, Block, Page } from "./api.js";
import { lacksCapability } from "./errors.js";

const FOR_AN_HOUR = { max: 50_000, ttl: 3_600_000 };

/** Who edited what. Notion gives only an id, and each name costs a request. */
export class Authors {
  readonly #names = new LRUCache<string, string>(FOR_AN_HOUR);
  readonly #warn: (message: string) => void;

  constructor(warn: (message: string) => void) {
    this.#warn = warn;
  }

  async of(api: Api, { last_edited_by: user }: Page | Block): Promise<string | undefined> {
    if (!user) return undefined;
    if (!this.#names.has(user.id)) this.#names.set(user.id, await this.#read(api, user.id));
    return this.#names.get(user.id) || undefined;
  }

  async #read(api: Api, id: string): Promise<string> {
    try {
      return (await api.userName(id)) ?? "";
    } catch (error) {
      if (!lacksCapability(error)) throw error;
      this.#warn(
        'Pages have no author. Give the connection the capability "Read user information ' +
          'without email addresses", and run kb sync --full.',
      );
      return "";
    }
  }
}
