import { type ChildProcess, fork } from "node:child_process";
import { createRequire } from "node:module";
import { constants, setPriority } from "node:os";
import type { Runtime } from "./runtime/session.js";
import type { InferenceReply, InferenceTask } from "./tasks.js";

/** How the runtime ends on a graph that it does not understand. */
const CRASHES = ["SIGABRT", "SIGSEGV"];

/**
 * Child processes of one runtime, started when first needed. Processes rather than threads, because
 * the runtime can abort on a bad model, and cannot be loaded again once a thread has ended.
 */
export class ModelProcesses {
  readonly #arguments: string[];
  readonly #background: boolean;
  readonly #running = new Set<ChildProcess>();
  #idle: ChildProcess[] = [];
  /** Hashes of the models that have run, so that a later crash is not blamed on their format. */
  readonly #proven = new Set<string>();

  constructor(runtime: Runtime, threads: number, background: boolean) {
    this.#arguments = [`${threads}`, runtime];
    this.#background = background;
  }

  /** To an idle process, or to a new one. */
  send(task: InferenceTask): Promise<InferenceReply> {
    const child = this.#idle.pop() ?? this.#start();
    return new Promise((resolve) => {
      const ended = (cause: unknown): void => {
        const isRefusal =
          CRASHES.includes(child.signalCode ?? "") && !this.#proven.has(task.model.hash);
        const error = `Its process ended (${cause ?? child.signalCode}).`;
        resolve({ fault: isRefusal ? "unsupported" : "failed", error });
      };
      child.once("exit", ended).once("error", ended);
      child.once("message", (reply: InferenceReply) => {
        child.off("exit", ended).off("error", ended);
        keepAlive(child, false);
        if (this.#running.has(child)) this.#idle.push(child);
        if (!reply.fault) this.#proven.add(task.model.hash);
        resolve(reply);
      });
      keepAlive(child, true);
      child.send(task);
    });
  }

  close(): void {
    for (const child of this.#running) child.kill("SIGKILL");
    this.#running.clear();
    this.#idle = [];
  }

  #start(): ChildProcess {
    const child = fork(
      createRequire(import.meta.url).resolve("#inference-process"),
      this.#arguments,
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
