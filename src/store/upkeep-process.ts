// The child process of `upkeepInProcess`. It does one table's upkeep and ends.
import { once } from "node:events";
import { codeOf, messageOf } from "../core/errors.js";
import { enforceLimits } from "../system/process-limits.js";
import type { UpkeepReply, UpkeepTask } from "./upkeep-fork.js";

// Ctrl-C reaches the whole process group. The parent decides when this process ends.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
process.on("disconnect", () => process.exit());
enforceLimits(JSON.parse(process.argv[2] ?? ""));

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

const [task] = await once(process, "message");
process.send?.(await perform(task), () => process.exit());
