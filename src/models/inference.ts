import { type ChildProcess, fork } from "node:child_process";
import { createRequire } from "node:module";
import { availableParallelism, constants, setPriority } from "node:os";
import PQueue from "p-queue";
import { KbError } from "../core/errors.js";
import type { ModelFolder } from "./hub.js";

export type InferenceTask = { model: ModelFolder; texts: string[] } & (
  | { kind: "embed"; maxTokens: number; pooling: "mean" | "cls" }
  | { kind: "judge"; maxTokens: number; query: string }
);

export type InferenceReply = { results: unknown[] } | { error: string };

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

/**
 * Child processes that run models, started when first needed. Processes rather than threads,
 * because the runtime can abort on a bad model, and cannot be loaded again once a thread has ended.
 */
export class InferencePool {
  readonly size: number;
  readonly #background: boolean;
  readonly #queue: PQueue;
  readonly #running = new Set<ChildProcess>();
  #idle: ChildProcess[] = [];

  constructor(purpose: Purpose, { background = false }: PoolOptions = {}) {
    this.#background = background;
    this.size = processCount(purpose);
    this.#queue = new PQueue({ concurrency: this.size });
  }

  /**
   * One result a text. The texts are shared out among the processes. Once `signal` aborts, the
   * shares that have not begun are dropped.
   */
  async run<Result>(task: InferenceTask, signal?: AbortSignal): Promise<Result[]> {
    // The queue is not given the signal: it would free the place of a process that is still busy.
    const send = (part: InferenceTask): Promise<unknown[]> => {
      signal?.throwIfAborted();
      return this.#send(part);
    };
    const share = Math.min(16, Math.ceil(task.texts.length / this.size));
    const parts: Promise<unknown[]>[] = [];
    for (let start = 0; start < task.texts.length; start += share) {
      const part = { ...task, texts: task.texts.slice(start, start + share) };
      parts.push(this.#queue.add(() => send(part)));
    }
    return (await Promise.all(parts)).flat() as Result[];
  }

  /** Frees the models' memory. The pool starts again if it is used again. */
  close(): void {
    for (const child of this.#running) child.kill("SIGKILL");
    this.#running.clear();
    this.#idle = [];
  }

  #send(task: InferenceTask): Promise<unknown[]> {
    const child = this.#idle.pop() ?? this.#start();
    return new Promise((resolve, reject) => {
      const ended = (cause: unknown): void => {
        const how = cause ?? child.signalCode;
        reject(
          new KbError(`The process running ${task.model.folder} ended (${how}). Run kb doctor.`),
        );
      };
      child.once("exit", ended).once("error", ended);
      child.once("message", (reply: InferenceReply) => {
        child.off("exit", ended).off("error", ended);
        keepAlive(child, false);
        if (this.#running.has(child)) this.#idle.push(child);
        if ("results" in reply) resolve(reply.results);
        else reject(new KbError(`The model in ${task.model.folder} failed: ${reply.error}`));
      });
      keepAlive(child, true);
      child.send(task);
    });
  }

  #start(): ChildProcess {
    // Single threads waste no time waiting for each other, so more are used only on large machines.
    const threads = Math.min(4, Math.floor(availableParallelism() / this.size));
    const child = fork(
      createRequire(import.meta.url).resolve("#inference-process"),
      [`${threads}`],
      {
        serialization: "advanced",
        stdio: ["ignore", "ignore", "inherit", "ipc"],
        execArgv: ["--max-semi-space-size=2"],
        // Node parses these certificates as it starts, and a model opens no connection.
        env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
      },
    );
    if (this.#background && child.pid) {
      setPriority(child.pid, constants.priority.PRIORITY_LOW);
    }
    this.#running.add(child);
    child.once("exit", () => {
      this.#running.delete(child);
      this.#idle = this.#idle.filter((other) => other !== child);
    });
    return child;
  }
}

/** An idle model does not keep a program from ending. */
function keepAlive(child: ChildProcess, busy: boolean): void {
  for (const handle of [child, child.channel]) busy ? handle?.ref() : handle?.unref();
}
