import { setTimeout as sleep } from "node:timers/promises";
import { rowsOf, type Table } from "./lance.js";
import {
  type Holder,
  hasEnded,
  type LockAttempt,
  lostLock,
  STALE_MS,
  thisProcess,
} from "./lock.js";
import { is } from "./predicate.js";
import type { Store } from "./store.js";
import { compact } from "./upkeep.js";

const LEASE_TABLE = "lease";
const SETTLE_MS = 5000;

interface Lease {
  /** JSON of a `Holder`, or empty. */
  holder: string;
  expires: number;
}

/**
 * The writer's lock on a store in S3: one row, changed only if it still reads as it did. LanceDB
 * commits with a conditional put, so of two takers one wins. Clocks must agree within seconds.
 */
export async function tryLease(
  store: Store,
  onLost: (error: unknown) => void,
): Promise<LockAttempt> {
  const mine = JSON.stringify(thisProcess());
  const table = (await store.openTable(LEASE_TABLE)) ?? (await createLease(store));
  const swap = async (from: string, holder: string): Promise<boolean> => {
    await table.checkoutLatest();
    const values = { holder, expires: holder ? Date.now() + STALE_MS : 0 };
    return (await table.update({ where: is("holder", from), values })).rowsUpdated > 0;
  };

  const [lease = { holder: "", expires: 0 }] = await rowsOf<Lease>(table.query());
  const heldBy: Holder | undefined = lease.holder ? JSON.parse(lease.holder) : undefined;
  const isFree = lease.expires < Date.now() || (heldBy && hasEnded(heldBy));
  if (!isFree || !(await swap(lease.holder, mine))) return { heldBy };

  let renewal = Promise.resolve();
  let renewedAt = Date.now();
  let isLost = false;
  const renew = (): Promise<void> => {
    renewal = renewal
      .then(async () => {
        const startedAt = Date.now();
        if (!(await swap(mine, mine))) throw lostLock();
        renewedAt = startedAt;
      })
      .catch((error) => {
        isLost = true;
        onLost(store.fault("write to", error));
      });
    return renewal;
  };
  const timer = setInterval(renew, STALE_MS / 4);
  return {
    async confirm(): Promise<void> {
      // Nobody may take a lease before it expires, so only an old renewal needs another.
      if (Date.now() - renewedAt > STALE_MS / 2) await renew();
      if (isLost) throw lostLock();
    },
    async release(): Promise<void> {
      clearInterval(timer);
      await renewal;
      if (isLost) return;
      if ((await table.version()) % 20 < 2) await compact(table, undefined, false);
      await swap(mine, "");
    },
  };
}

/**
 * Of two that create a table at once, LanceDB may let the later overwrite it. So a new lease cannot
 * be taken until they have all landed.
 */
async function createLease(store: Store): Promise<Table> {
  const rows = [{ holder: "", expires: Date.now() + SETTLE_MS }];
  const table = await (await store.connection()).createTable(LEASE_TABLE, rows, { existOk: true });
  await sleep(SETTLE_MS);
  await table.checkoutLatest();
  return table;
}
