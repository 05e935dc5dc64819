// A child process that runs models, so that they never block the parent's event loop.
import { messageOf } from "../core/errors.js";
import { Encoder } from "./encoder.js";
import type { InferenceReply, InferenceTask } from "./inference.js";

const threads = Number(process.argv[2]);
const encoders = new Map<string, Encoder>();

async function perform(task: InferenceTask): Promise<unknown[]> {
  const encoder = encoders.get(task.model.weights) ?? (await Encoder.load(task.model, threads));
  encoders.set(task.model.weights, encoder);
  const results: unknown[] = [];
  for (const text of task.texts) {
    const result =
      task.kind === "embed"
        ? await encoder.embed(text, task.maxTokens, task.pooling)
        : await encoder.judge(task.query, text, task.maxTokens);
    results.push(result);
  }
  return results;
}

process.on("message", async (task: InferenceTask) => {
  const reply: InferenceReply = await perform(task).then(
    (results) => ({ results }),
    (error) => ({ error: messageOf(error) }),
  );
  process.send?.(reply, (error: Error | null) => error && process.exit());
});
process.on("disconnect", () => process.exit());
// Ctrl-C reaches the whole process group. The parent decides when this process ends.
process.on("SIGINT", () => {});
process.on("SIGTERM", () => {});
