import type { Pooling } from "../core/recipe.js";
import type { Model } from "./hub.js";

/** What an inference process is sent. */
export type InferenceTask = { model: Model; texts: string[] } & (
  | { kind: "embed"; maxTokens: number; pooling: Pooling }
  | { kind: "judge"; maxTokens: number; query: string }
);

/** "changed": the files are no longer those of the task. "unsupported": this runtime cannot run them. */
export type InferenceReply =
  | { fault?: undefined; results: unknown[] }
  | { fault: "changed" | "unsupported" | "failed"; error: string };
