import { createRequire } from "node:module";
import type * as Bars from "cli-progress";
import type { Progress } from "../sync/report.js";

const PLAIN_LINE_EVERY_MS = 5000;

/** A bar on a terminal, plain lines otherwise. It shows reading while there is any, then embedding. */
export class ProgressDisplay {
  readonly #reading = new Map<string, Progress>();
  readonly #startedAt = new Map<string, number>();
  #bar: Bars.SingleBar | undefined;
  #printedAt = 0;

  update(progress: Progress): void {
    const { source, unit } = progress;
    if (!this.#startedAt.has(unit)) this.#startedAt.set(unit, Date.now());
    if (source) this.#reading.set(source, progress);
    const reading = [...this.#reading.values()];
    if (!source && reading.some(({ done, total }) => done < total)) return;

    const shown = source ? reading : [progress];
    const done = shown.reduce((sum, one) => sum + one.done, 0);
    const total = shown.reduce((sum, one) => sum + one.total, 0);
    const seconds = (Date.now() - (this.#startedAt.get(unit) as number)) / 1000;
    const rate = done / seconds;
    const pace =
      seconds < 1 ? "" : `, ${rate.toFixed(0)}/s, ${duration((total - done) / rate)} left`;
    this.#show(done, total, `${source ? "Reading" : "Embedding"} ${done}/${total} ${unit}${pace}`);
  }

  stop(): void {
    this.#bar?.stop();
  }

  #show(done: number, total: number, text: string): void {
    if (!process.stderr.isTTY) {
      if (Date.now() - this.#printedAt < PLAIN_LINE_EVERY_MS && done < total) return;
      this.#printedAt = Date.now();
      process.stderr.write(`${text}\n`);
      return;
    }
    if (!this.#bar) {
      // Loaded only now, since most syncs have no progress to show.
      const { SingleBar }: typeof Bars = createRequire(import.meta.url)("cli-progress");
      const look = {
        format: "{bar} {text}",
        barsize: 24,
        barCompleteChar: "█",
        barIncompleteChar: "░",
      };
      this.#bar = new SingleBar({ ...look, clearOnComplete: true, linewrap: true });
      this.#bar.start(total, done, { text });
    }
    this.#bar.setTotal(total);
    this.#bar.update(done, { text });
  }
}

function duration(seconds: number): string {
  return seconds < 90 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`;
}
