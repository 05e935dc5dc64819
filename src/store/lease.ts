import { setTimeout as sleep } from "node:timers/promises";
import type { KbError } from "../core/errors.js";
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
  onLost: (error: KbError) => void,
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
  const timer = setInterval(() => {
    renewal = renewal
      .then(async () => {
        if (!(await swap(mine, mine))) onLost(lostLock());
      })
      .catch((error) => onLost(store.fault("write to", error)));
  }, STALE_MS / 4);
  return {
    async release(): Promise<void> {
      clearInterval(timer);
      await renewal;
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
