import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, UsageError } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import type { Config } from "./types.js";

/** Polling also follows a replaced file, a swapped link and a network drive, where watchers fail. */
const POLL_MS = 250;

/** The configuration of a command that keeps running. It emits `change` as it follows kb.yaml. */
export class LiveConfig extends EventTarget {
  #current: Config;
  readonly #load: () => Promise<Config>;

  constructor(first: Config, load: () => Promise<Config>) {
    super();
    this.#current = first;
    this.#load = load;
  }

  get current(): Config {
    return this.#current;
  }

  /** Runs until the signal aborts. `apply` may refuse an edit by throwing. */
  async follow(
    log: Logger,
    signal: AbortSignal,
    apply: (config: Config) => Promise<void> = async () => {},
  ): Promise<void> {
    const path = this.#current.origin.config;
    if (path === undefined) return;
    let handled = this.#current.text;
    let previous = handled;
    while (!signal.aborted) {
      await sleep(POLL_MS);
      // A fault in reading counts as a change, and loading then names it.
      const seen = await readFile(path, "utf8").then(withoutMark, messageOf);
      // Half a file may be valid and lack its restrictions, so it has to stay the same for a while.
      const isSettled = seen === previous;
      previous = seen;
      if (!isSettled || seen === handled) continue;
      try {
        const config = await this.#load();
        if (config.text !== seen) continue;
        if (config.text.trim() === "") throw new UsageError(`${path} is empty.`);
        await apply(config);
        this.#replace(config);
        log.info({}, `Applied the changes to ${path}`);
      } catch (error) {
        this.#replace({ ...this.#current, refusedEdit: messageOf(error) });
        log.error({}, `The last good settings stay in use. ${messageOf(error)}`);
      }
      handled = seen;
    }
  }

  #replace(config: Config): void {
    this.#current = config;
    this.dispatchEvent(new Event("change"));
  }
}

function withoutMark(text: string): string {
  return text.replace(/^\ufeff/, "");
}
