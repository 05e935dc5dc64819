// The child process of `ConversionQueue`. It ends when its parent does.
import { messageOf, UnindexableError } from "../core/errors.js";
import { enforceLimits } from "../system/process-limits.js";
import { convert } from "./convert.js";
import type { ConversionReply, ConversionTask } from "./messages.js";

const watchdog = enforceLimits(JSON.parse(process.argv[2] ?? ""));

async function outcomeOf(task: ConversionTask): Promise<ConversionReply["outcome"]> {
  try {
    return { converted: await convert(task) };
  } catch (error) {
    if (error instanceof UnindexableError) return { refusal: error.message };
    return { failure: messageOf(error) };
  }
}

process.on("message", async (task: ConversionTask) => {
  watchdog.postMessage("next file");
  const outcome = await outcomeOf(task);
  const reply: ConversionReply = { outcome, megabytes: process.memoryUsage.rss() / 2 ** 20 };
  process.send?.(reply);
});
