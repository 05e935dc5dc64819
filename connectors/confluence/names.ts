import { LRUCache } from "lru-cache";
import type { Api } from "./api.js";
import type { V1User } from "./v1.js";

export const FOR_AN_HOUR = { max: 50_000, ttl: 3_600_000 };

/** People's display names, which cost a request each and so outlive one sync. */
export class Names {
  readonly #known = new LRUCache<string, string>(FOR_AN_HOUR);

  /** By account id on Cloud, and by user key on Data Center. */
  async of(api: Api, id: string): Promise<string | undefined> {
    if (!this.#known.has(id)) {
      const query = api.site.isCloud ? { accountId: id } : { key: id };
      const user = await api.unlessRefused(
        api.find<V1User>("/rest/api/user", query),
        "Authors and people who are mentioned have no names.",
      );
      this.#known.set(id, user?.displayName ?? user?.publicName ?? "");
    }
    return this.#known.get(id) || undefined;
  }
}
