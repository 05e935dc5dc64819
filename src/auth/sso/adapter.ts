import type { Adapter, AdapterPayload } from "oidc-provider";
import { epochSeconds, type Records } from "./records.js";

export const DAY = 86_400;
/** Anyone may register a client, so one that nobody signs in with is soon forgotten. */
const UNUSED_CLIENT_SECONDS = 7 * DAY;
const USED_CLIENT_SECONDS = 365 * DAY;
/** A used token is remembered this long, so that its second use is noticed and ends the sign-in. */
const CONSUMED_SECONDS = 7 * DAY;

/** Where oidc-provider keeps one kind of record. */
export function adapterFor(records: Records, kind: string): Adapter {
  const find = (id: string): Promise<AdapterPayload | undefined> => records.get(kind, id);
  return {
    find,
    async upsert(id, payload, seconds = UNUSED_CLIENT_SECONDS) {
      // With no session in the browser, every authorization asks for consent and for the provider.
      if (kind !== "Session") await records.set(kind, id, payload, seconds);
    },
    async consume(id) {
      const payload = await find(id);
      const consumed = Math.floor(epochSeconds());
      if (payload) await records.set(kind, id, { ...payload, consumed }, CONSUMED_SECONDS);
    },
    destroy: (id) => records.delete(kind, id),
    // Every use of a token looks up its grant.
    revokeByGrantId: (grantId) => records.delete("Grant", grantId),
    // These serve sessions and the device flow, which are both off.
    findByUid: async () => undefined,
    findByUserCode: async () => undefined,
  };
}

/** Keeps the registration of a client that someone has signed in with. */
export async function keepClient(records: Records, clientId: string): Promise<void> {
  const client = await records.get("Client", clientId);
  if (client) await records.set("Client", clientId, client, USED_CLIENT_SECONDS);
}
