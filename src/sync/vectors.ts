import PQueue from "p-queue";
import type { Diagnostic } from "../core/passage.js";
import type { PendingPassage } from "../store/index-table.js";
import type { Indexes } from "./indexes.js";
import type { Progress } from "./report.js";

const PASSAGES_PER_ROUND = 8192;
const PASSAGES_PER_CALL = 32;
/** More than the processes that serve them, so that none waits for work. */
const CALLS_AT_ONCE = 4;
/** A commit costs more as the index grows, so commits are spaced to take a fixed share of the time. */
const WORK_PER_COMMIT = 40;
const LEAST_COMMIT_GAP_MS = 5000;
/** The most work that a crash can lose. */
const MOST_COMMIT_GAP_MS = 60_000;
/** A commit holds its rows in memory several times over. */
const VECTORS_PER_COMMIT = 2048;
/** Each vector takes its row out of the keyword index, so among this many, upkeep is soon undone. */
const BULK_PASSAGES = 2000;

export interface RefusedPassage extends Diagnostic {
  source: string;
}

/** Gives stored passages their vectors, behind the reading of the sources. */
export class VectorFiller {
  /** Passages embedded, by source. */
  readonly embedded = new Map<string, number>();
  /** Passages that the embedding endpoint would not take. */
  readonly refusals: RefusedPassage[] = [];
  /** Why it has stopped. What is left stays pending for the next sync. */
  failure: unknown;
  readonly #indexes: Indexes;
  readonly #signal: AbortSignal;
  readonly #onProgress: (progress: Progress) => void;
  readonly #rounds = new PQueue({ concurrency: 1 });
  #done = 0;
  #commitGapMs = LEAST_COMMIT_GAP_MS;

  constructor(indexes: Indexes, signal: AbortSignal, onProgress: (progress: Progress) => void) {
    this.#indexes = indexes;
    this.#signal = signal;
    this.#onProgress = onProgress;
  }

  get isIdle(): boolean {
    return this.#rounds.size + this.#rounds.pending === 0;
  }

  /** Says that passages may be waiting. */
  wake(): void {
    if (this.#rounds.size > 0 || this.failure) return;
    void this.#rounds.add(() =>
      this.#round().catch((error) => {
        this.failure ??= error;
      }),
    );
  }

  onIdle(): Promise<void> {
    return this.#rounds.onIdle();
  }

  async #round(): Promise<void> {
    if (this.failure || this.#signal.aborted) return;
    const { target } = this.#indexes;
    const pending = await target.pending(PASSAGES_PER_ROUND);
    if (pending.length === 0) return;
    const embedder = await this.#indexes.embedder();
    let total = this.#done + (await target.countPending());

    let ready = new Map<string, Float32Array | undefined>();
    let commitAt = Date.now() + this.#commitGapMs;
    const commit = async (): Promise<void> => {
      const vectors = ready;
      ready = new Map();
      commitAt = Infinity;
      const [done, started] = [this.#done, Date.now()];
      await target.setVectors(vectors);
      const gap = Math.max(LEAST_COMMIT_GAP_MS, (Date.now() - started) * WORK_PER_COMMIT);
      this.#commitGapMs = Math.min(gap, MOST_COMMIT_GAP_MS);
      commitAt = Date.now() + this.#commitGapMs;
      total = done + (await target.countPending());
      if (this.#signal.aborted) return;
      await (total >= BULK_PASSAGES ? this.#indexes.tidy("filling") : this.#indexes.tidyAmidWork());
    };
    const embed = async (groups: Copies[]): Promise<void> => {
      if (this.failure || this.#signal.aborted) return;
      const texts = groups.map(([first]) => first.indexed);
      const results = await embedder.passagesOrRefusals(texts, this.#signal);
      for (const [index, result] of results.entries()) {
        for (const passage of groups[index] ?? []) {
          const { key, source } = passage;
          if (result instanceof Float32Array) {
            ready.set(key, result);
            this.embedded.set(source, (this.embedded.get(source) ?? 0) + 1);
          } else {
            ready.set(key, undefined);
            this.refusals.push(refusalOf(passage, result.reason));
          }
          this.#done++;
        }
      }
      this.#onProgress({ unit: "passages", done: this.#done, total });
      if (Date.now() > commitAt || ready.size >= VECTORS_PER_COMMIT) await commit();
    };

    const calls = new PQueue({ concurrency: CALLS_AT_ONCE });
    const distinct = groupByText(pending);
    while (distinct.length > 0) {
      const groups = distinct.splice(0, PASSAGES_PER_CALL);
      void calls.add(() =>
        embed(groups).catch((error) => {
          this.failure ??= error;
        }),
      );
    }
    await calls.onIdle();
    await commit();
    this.wake();
  }
}

function refusalOf({ source, document, details }: PendingPassage, answer: string): RefusedPassage {
  const [first, last] = JSON.parse(details).lines;
  const lines = first === last ? `line ${first}` : `lines ${first} to ${last}`;
  const reason =
    `The embedding endpoint refused the passage on ${lines}, so it is found by keyword only. ` +
    `${answer} If it is too long, lower embedding.maxTokens. kb sync offers it again.`;
  return { source, id: document.slice(source.length + 1), reason };
}

type Copies = [PendingPassage, ...PendingPassage[]];

function groupByText(passages: PendingPassage[]): Copies[] {
  const groups = new Map<string, Copies>();
  for (const passage of passages) {
    const copies = groups.get(passage.hash);
    if (copies) copies.push(passage);
    else groups.set(passage.hash, [passage]);
  }
  return [...groups.values()];
}
