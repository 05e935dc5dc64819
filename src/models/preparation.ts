import { KbError } from "../core/errors.js";
import { Child, type ChildEndedError } from "../system/child-process.js";
import type { PreparationReply, PreparationTask, Steps } from "./preparation-process.js";

/**
 * Does a step that reads a large file of a model, in a process of its own. Here it would block the
 * event loop, and the memory that it takes would not be given back.
 */
export async function prepare<Step extends keyof Steps>(
  step: Step,
  ...args: Parameters<Steps[Step]>
): Promise<Awaited<ReturnType<Steps[Step]>>> {
  const child = new Child<PreparationTask, PreparationReply>("#preparation-process");
  const reply = await child.run({ step, args }).catch(({ message }: ChildEndedError) => ({
    error: `The process that prepares a model stopped: ${message}.`,
  }));
  await child.stop();
  if ("error" in reply) throw new KbError(reply.error);
  return reply.result as Awaited<ReturnType<Steps[Step]>>;
}
