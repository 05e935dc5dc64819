import { availableParallelism } from "node:os";
import PQueue from "p-queue";
import { KbError, UsageError } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import { fetchModel } from "./hub.js";
import { ModelProcesses } from "./model-processes.js";
import type { Runtime } from "./runtime/session.js";
import { findTransformers, INSTALL_COMMAND } from "./runtime/transformers.js";
import type { InferenceReply, InferenceTask } from "./tasks.js";

export type Purpose = "questions" | "indexing";

export interface PoolOptions {
  /** Runs at the lowest priority, so that a server's questions come before its own indexing. */
  background?: boolean;
}

/** Each process holds its own copy of the models, so large machines get threads instead. */
function processCount(purpose: Purpose): number {
  const cores = availableParallelism();
  if (purpose === "indexing") return Math.min(cores, 6);
  return cores < 8 ? Math.min(cores, 4) : Math.min(cores >> 1, 16);
}

/** For a machine with many cores and little memory. */
function mostProcesses(): number {
  const limit = process.env.KB_MODEL_PROCESSES;
  if (!limit) return Infinity;
  if (/^[1-9]\d*$/.test(limit)) return Number(limit);
  throw new UsageError(
    `KB_MODEL_PROCESSES is "${limit}". Write a whole number from 1, or unset it.`,
  );
}

/** Shares work out among processes that run models, on whichever runtime can run each model. */
export class InferencePool {
  readonly size: number;
  readonly #queue: PQueue;
  /** Apart, because one process cannot safely load two versions of the runtime's library. */
  readonly #processes: Record<Runtime, ModelProcesses>;
  /** Hashes of the models that the built-in runtime has refused. */
  readonly #needTransformers = new Set<string>();
  #closing = new AbortController();

  constructor(purpose: Purpose, { background = false }: PoolOptions = {}) {
    this.size = Math.min(processCount(purpose), mostProcesses());
    this.#queue = new PQueue({ concurrency: this.size });
    // Single threads waste no time waiting for each other, so more are used only on large machines.
    const threads = Math.min(4, Math.floor(availableParallelism() / processCount(purpose)));
    this.#processes = {
      "built-in": new ModelProcesses("built-in", threads, background),
      "transformers.js": new ModelProcesses("transformers.js", threads, background),
    };
  }

  /** Aborts when the pool is next closed. */
  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  /**
   * One result a text. The texts are shared out among the processes. Once `signal` aborts, the
   * shares that have not begun are dropped.
   */
  async run<Result>(task: InferenceTask, log: Logger, signal?: AbortSignal): Promise<Result[]> {
    const { closed } = this;
    // The queue is not given the signal: it would free the place of a process that is still busy.
    const begin = (part: InferenceTask): Promise<unknown[]> => {
      signal?.throwIfAborted();
      closed.throwIfAborted();
      return this.#perform(part, log);
    };
    const share = Math.min(16, Math.ceil(task.texts.length / this.size));
    const parts: Promise<unknown[]>[] = [];
    for (let start = 0; start < task.texts.length; start += share) {
      const part = { ...task, texts: task.texts.slice(start, start + share) };
      parts.push(this.#queue.add(() => begin(part)));
    }
    return (await Promise.all(parts)).flat() as Result[];
  }

  /** Frees the models' memory while `work` runs. Tasks wait, and the processes then start again. */
  async pausedFor(work: () => Promise<void>): Promise<void> {
    this.#queue.pause();
    try {
      await this.#queue.onPendingZero();
      for (const processes of Object.values(this.#processes)) processes.close();
      await work();
    } finally {
      this.#queue.start();
    }
  }

  /** Frees the models' memory. The pool starts again if it is used again. */
  close(): void {
    this.#closing.abort(new KbError("The models have been closed."));
    this.#closing = new AbortController();
    for (const processes of Object.values(this.#processes)) processes.close();
  }

  async #perform(task: InferenceTask, log: Logger): Promise<unknown[]> {
    let reply = await this.#send(task);
    if (reply.fault === "changed") {
      await fetchModel(task.model.name, log);
      reply = await this.#send(task);
    }
    if (reply.fault) throw new KbError(`The model in ${task.model.folder} failed: ${reply.error}`);
    return reply.results;
  }

  async #send(task: InferenceTask): Promise<InferenceReply> {
    const { name, hash } = task.model;
    if (!this.#needTransformers.has(hash)) {
      const reply = await this.#processes["built-in"].send(task);
      if (reply.fault !== "unsupported") return reply;
      if (!findTransformers()) {
        throw new KbError(
          `The built-in runtime cannot run ${name} (${reply.error.trim()}). Transformers.js runs newer ` +
            `models. Install it beside kb-mcp with "${INSTALL_COMMAND}", adding --global if ` +
            "kb-mcp is installed globally. For a clone of kb-mcp, see docs/models.md.",
        );
      }
      this.#needTransformers.add(hash);
    }
    return this.#processes["transformers.js"].send(task);
  }
}
