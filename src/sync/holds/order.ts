import { EventEmitter, once } from "node:events";

/**
 * Has folders that are synced side by side store their pages with the most levels of access first,
 * so that a copy finds its original also in a new store, and whichever source is quicker.
 */
export class StrictestFirst {
  readonly #levels = new Map<string, number>();
  readonly #events = new EventEmitter().setMaxListeners(0);

  /** The source has no page with more levels left to store. */
  reach(source: string, levels: number): void {
    this.#levels.set(source, levels);
    this.#events.emit("step");
  }

  /** After a failure, so that no source waits for one that has stopped. */
  end(): void {
    for (const source of this.#levels.keys()) this.reach(source, 0);
  }

  async waitFor(levels: number, signal: AbortSignal): Promise<void> {
    while ([...this.#levels.values()].some((other) => other > levels)) {
      await once(this.#events, "step", { signal });
    }
  }
}
