import { type ChildProcess, fork } from "node:child_process";
import { createRequire } from "node:module";
import type { Socket } from "node:net";
import PQueue from "p-queue";
import { KbError, UnindexableError } from "../core/errors.js";
import type { ProcessLimits } from "../system/process-limits.js";
import type { ConvertedFile } from "./converted-file.js";
import type { ConversionReply, ConversionTask } from "./messages.js";

const IDLE_MILLISECONDS = 5000;
/** For a process that hangs without working, as a multiple of its processor time. */
const PATIENCE = 10;

/**
 * Converts one file at a time in a child process, which a bad file can only end. Starting one
 * costs as much as many small files, so it is kept until it has grown or has nothing to do.
 */
export class ConversionQueue {
  readonly #limits: ProcessLimits;
  readonly #queue = new PQueue({ concurrency: 1 });
  #child?: ChildProcess;
  #idleTimer?: NodeJS.Timeout;

  constructor(limits: ProcessLimits) {
    this.#limits = limits;
  }

  convert(task: ConversionTask): Promise<ConvertedFile> {
    return this.#queue.add(async () => {
      clearTimeout(this.#idleTimer);
      const { outcome, megabytes } = await this.#send(task);
      if (megabytes > this.#limits.megabytes / 2) this.#stop();
      else this.#idleTimer = setTimeout(() => this.#stop(), IDLE_MILLISECONDS).unref();
      if ("converted" in outcome) return outcome.converted;
      if ("refusal" in outcome) throw new UnindexableError(outcome.refusal);
      throw new KbError(
        `The converter could not be loaded (${outcome.failure}). Reinstall kb-mcp.`,
      );
    });
  }

  async #send(task: ConversionTask): Promise<ConversionReply> {
    const child = this.#child?.connected ? this.#child : this.#start();
    this.#child = child;
    // Only this timer keeps the program running: an idle process must not.
    const deadline = setTimeout(() => this.#stop(), this.#limits.seconds * PATIENCE * 1000);
    let lastWords = "";
    try {
      return await new Promise((resolve, reject) => {
        child.stderr?.on("data", (text) => {
          lastWords = `${lastWords}${text}`.slice(-10_000);
        });
        child.once("message", resolve);
        child.once("close", (code, signal) => reject(this.#explain(lastWords, signal ?? code)));
        child.once("error", (error) => reject(this.#explain("", error.message)));
        // A process that ends while it is being sent a file is explained when it closes.
        child.send(task, () => {});
      });
    } finally {
      clearTimeout(deadline);
      child.stderr?.removeAllListeners("data");
      for (const event of ["message", "close", "error"]) child.removeAllListeners(event);
    }
  }

  #explain(lastWords: string, cause: unknown): KbError {
    const { megabytes, seconds } = this.#limits;
    const remedy = "Split it up, or export it again.";
    if (lastWords.includes("out of memory")) {
      return new UnindexableError(
        `Reading it takes more than ${megabytes} MB of memory. ${remedy}`,
      );
    }
    if (lastWords.includes("out of time")) {
      return new UnindexableError(`Reading it takes more than ${seconds} seconds. ${remedy}`);
    }
    // The file may not be to blame, so it keeps its place in the index.
    const reason = /^\w*Error.*/m.exec(lastWords)?.[0] ?? cause;
    return new KbError(`The process that converts files ended (${reason}). Sync again.`);
  }

  #start(): ChildProcess {
    const path = createRequire(import.meta.url).resolve("#conversion-process");
    // Below the limit, so that garbage is collected before it counts against a file.
    const heap = Math.round(this.#limits.megabytes * 0.625);
    const child = fork(path, [JSON.stringify(this.#limits)], {
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
      execArgv: [`--max-old-space-size=${heap}`, "--max-semi-space-size=8"],
      // A parser of other people's files needs none of the sources' credentials.
      env: { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
    });
    child.unref();
    child.channel?.unref();
    (child.stderr as Socket | null)?.unref();
    return child;
  }

  #stop(): void {
    this.#child?.kill("SIGKILL");
    this.#child = undefined;
  }
}
