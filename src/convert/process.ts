// The child process of `ConversionQueue`.
import { messageOf, UnindexableError } from "../core/errors.js";
import { serveTasks } from "../system/child-process.js";
import { convert } from "./convert.js";
import type { ConversionReply, ConversionTask } from "./messages.js";

async function outcomeOf(task: ConversionTask): Promise<ConversionReply["outcome"]> {
  try {
    return { converted: await convert(task) };
  } catch (error) {
    if (error instanceof UnindexableError) return { refusal: error.message };
    return { failure: messageOf(error) };
  }
}

serveTasks<ConversionTask, ConversionReply>(async (task) => ({
  outcome: await outcomeOf(task),
  megabytes: process.memoryUsage.rss() / 2 ** 20,
}));
