import { readdirSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DamagedStoreError } from "../../src/store/faults.js";
import { lostLock } from "../../src/store/lock.js";
import { tableSchema, toArrow } from "../../src/store/rows.js";
import { Store } from "../../src/store/store.js";
import { createKeywordIndexes, planUpkeep } from "../../src/store/upkeep.js";
import { upkeepInProcess } from "../../src/store/upkeep-fork.js";
import { tempDir } from "../support/files.js";

/** A table of three fragments, and the task of joining them. */
async function untidy() {
  const store = new Store({ store: tempDir(), storageOptions: {} });
  const schema = tableSchema(2);
  const table = await (await store.connection()).createEmptyTable("index", schema);
  await createKeywordIndexes(table);
  for (const key of ["a", "b", "c"]) await table.add(toArrow([{ key, terms: key }], schema.fields));
  const plan = (await planUpkeep(table, "finished"))!;
  const shape = async () => {
    const { numRows, fragmentStats } = await (await store.openTable("index"))!.stats();
    return { rows: numRows, fragments: fragmentStats.numFragments };
  };
  return { store, shape, task: { location: store.location, table: "index", plan } };
}

test("a process that passes its memory limit is stopped, and the next one does the work", async () => {
  const { task, shape } = await untidy();
  await expect(upkeepInProcess(task, undefined, { megabytes: 10, seconds: 60 })).rejects.toThrow(
    "it took more than 10 MB of memory",
  );
  expect(await shape()).toMatchObject({ rows: 3 });
  await upkeepInProcess(task, undefined);
  expect(await shape()).toEqual({ rows: 3, fragments: 1 });
});

test("losing the lock is reported, and loses no row", async () => {
  const { task, shape } = await untidy();
  const lock = { confirm: () => Promise.reject(lostLock()), release: async () => {} };
  await expect(upkeepInProcess(task, lock)).rejects.toThrow("lost the store's lock");
  expect(await shape()).toMatchObject({ rows: 3 });
});

test("damage that the process meets is named as damage", async () => {
  const { store, task } = await untidy();
  const data = join(store.location.store, "index.lance", "data");
  for (const file of readdirSync(data)) truncateSync(join(data, file), 10);
  const error = await upkeepInProcess(task, undefined).catch((error) => error);
  expect(store.fault("write to", error)).toBeInstanceOf(DamagedStoreError);
});
