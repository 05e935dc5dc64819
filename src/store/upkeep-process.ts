// The child process of `upkeepInProcess`. It does one table's upkeep.
import { codeOf, messageOf } from "../core/errors.js";
import { serveTasks } from "../system/child-process.js";
import type { UpkeepReply, UpkeepTask } from "./upkeep-fork.js";

async function perform({ location, table, plan }: UpkeepTask): Promise<UpkeepReply> {
  // Loaded only now, so that the watchdog starts meanwhile.
  const { lance } = await import("./lance.js");
  const { performUpkeep } = await import("./upkeep.js");
  try {
    // Nothing is read twice, so a cache would only take memory.
    const session = new lance.Session(0n, 8n * 2n ** 20n);
    const { store, storageOptions } = location;
    const connection = await lance.connect(store, { storageOptions, session });
    await performUpkeep(await connection.openTable(table), plan);
    return {};
  } catch (error) {
    return { failure: { message: messageOf(error), code: codeOf(error) } };
  }
}

serveTasks(perform);
