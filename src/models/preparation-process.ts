// A child process that does one step of preparing a model, and is then ended.

import { messageOf } from "../core/errors.js";
import { serveTasks } from "../system/child-process.js";
import { writeOnnx } from "./converter/write-onnx.js";
import { pack } from "./vocabulary/packed-tokenizer.js";
import { readScripts } from "./vocabulary/tokens.js";

const STEPS = { writeOnnx, pack, readScripts };

export type Steps = typeof STEPS;
export type PreparationTask = { step: keyof Steps; args: unknown[] };
export type PreparationReply = { result: unknown } | { error: string };

serveTasks<PreparationTask, PreparationReply>(async ({ step, args }) => {
  try {
    return { result: await Reflect.apply(STEPS[step], undefined, args) };
  } catch (error) {
    return { error: messageOf(error) };
  }
});
