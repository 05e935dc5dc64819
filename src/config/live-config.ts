import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, UsageError } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import { narrowingsOf } from "./narrowing.js";
import type { Config } from "./types.js";

/** Polling also follows a replaced file, a swapped link and a network drive, where watchers fail. */
const POLL_MS = 250;

/** The configuration of a command that keeps running. It emits `change` as it follows kb.yaml. */
export class LiveConfig extends EventTarget {
  #current: Config;
  readonly #load: (text?: string) => Promise<Config>;

  /** `load` reads kb.yaml, or takes the text in its place. */
  constructor(first: Config, load: (text?: string) => Promise<Config>) {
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
    let good = this.#current;
    let handled: string | undefined = good.text;
    let previous: string | undefined = handled;
    while (!signal.aborted) {
      await sleep(POLL_MS);
      // A fault in reading counts as a change, and loading then names it.
      const seen = await readFile(path, "utf8").then(withoutMark, () => undefined);
      // Half a file may be valid and lack its restrictions, so it has to stay the same for a while.
      const isSettled = seen === previous;
      previous = seen;
      if (!isSettled || seen === handled) continue;
      try {
        const config = await this.#load();
        if (config.text !== seen) continue;
        if (config.text.trim() === "") throw new UsageError(`${path} is empty.`);
        await apply(config);
        good = config;
        this.#replace(config);
        log.info({}, `Applied the changes to ${path}`);
      } catch (error) {
        // A leaver must lose access even if the rest of the edit cannot be used.
        const narrowed = await this.#narrowed(good, seen, apply, log);
        const applied = narrowed ? " What it takes away from readers has been applied." : "";
        const refusedEdit = messageOf(error) + applied;
        this.#replace({ ...(narrowed ?? this.#current), refusedEdit });
        log.error({}, `The last good settings stay in use. ${refusedEdit}`);
      }
      handled = seen;
    }
  }

  async #narrowed(
    good: Config,
    edit: string | undefined,
    apply: (config: Config) => Promise<void>,
    log: Logger,
  ): Promise<Config | undefined> {
    for (const text of edit?.trim() ? narrowingsOf(good, edit) : []) {
      try {
        const config = await this.#load(text);
        await apply(config);
        return config;
      } catch (error) {
        log.debug({}, `A part of the edit cannot be applied either. ${messageOf(error)}`);
      }
    }
    return undefined;
  }

  #replace(config: Config): void {
    this.#current = config;
    this.dispatchEvent(new Event("change"));
  }
}

function withoutMark(text: string): string {
  return text.replace(/^\ufeff/, "");
}
