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
  const table = (await store.openTable(LEASE_TABLE)) ?? (await createLease(store, mine));
  const swap = async (from: string, holder: string): Promise<boolean> => {
    await table.checkoutLatest();
    const values = { holder, expires: Date.now() + STALE_MS };
    return (await table.update({ where: is("holder", from), values })).rowsUpdated > 0;
  };

  const lease = await leaseIn(table);
  const heldBy: Holder | undefined = lease.holder ? JSON.parse(lease.holder) : undefined;
  const isNew = lease.holder === mine && (await table.version()) === 1;
  const isFree = isNew || !heldBy || lease.expires < Date.now() || hasEnded(heldBy);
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

/** Of two that create a table at once, LanceDB may let the later overwrite it. That one undoes it. */
async function createLease(store: Store, holder: string): Promise<Table> {
  const rows = [{ holder, expires: Date.now() + STALE_MS }];
  const table = await (await store.connection()).createTable(LEASE_TABLE, rows, { existOk: true });
  const version = await table.version();
  if (version > 1 && (await leaseIn(table)).holder === holder) {
    await table.checkout(version - 1);
    await table.restore();
  }
  return table;
}

async function leaseIn(table: Table): Promise<Lease> {
  const [lease = { holder: "", expires: 0 }] = await rowsOf<Lease>(table.query());
  return lease;
}
