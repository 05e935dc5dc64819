import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Reader } from "../../core/access.js";
import { messageOf } from "../../core/errors.js";
import { fingerprint } from "../../core/hash.js";
import type { Logger } from "../../core/log.js";
import type { Citation, Passage } from "../../core/passage.js";
import type { QuestionEvent, QuestionLog, Recheck } from "./log.js";
import { questionKey } from "./questions.js";

/** What a record is made from. */
export interface AskResult {
  status: string;
  citations: Citation[];
  possible?: Pick<Citation, "document">[];
  display: { hits: Passage[] };
}

const HOUR_MS = 3_600_000;
/** Below this score a passage is only the least bad of unrelated ones. */
const LEAST_MATCH = 0.025;
const NEAR_BEST = 0.8;
const MOST_REMEMBERED = 10_000;

export function outcomeOf(result: AskResult): Recheck["outcome"] {
  if (result.status === "answered") return "answered";
  return result.possible?.length ? "doubtful" : "refused";
}

/** The documents that a question seems to be about. */
export function matchesOf({ display: { hits }, citations, possible = [] }: AskResult): string[] {
  const best = Math.max(0, ...hits.map(({ score }) => score));
  const near = hits.filter(({ score }) => score >= Math.max(LEAST_MATCH, best * NEAR_BEST));
  return [...new Set([...citations, ...possible, ...near].map(({ document }) => document))];
}

/**
 * Writes questions and votes to the log, each once for a person however often they reload. Who
 * asked is known only here, in memory.
 */
export class Recorder {
  readonly #questions: QuestionLog;
  readonly #log: Logger;
  readonly #asked = new LRUCache<string, true>({ max: MOST_REMEMBERED });
  readonly #votes = new LRUCache<string, string>({ max: MOST_REMEMBERED });

  constructor(questions: QuestionLog, log: Logger) {
    this.#questions = questions;
    this.#log = log;
  }

  /** `index` is the version of the index, if all of it was searched. */
  async asked(reader: Reader, question: string, result: AskResult, index?: string): Promise<void> {
    const outcome = outcomeOf(result);
    const key = fingerprint(JSON.stringify([reader.name, question, outcome === "answered"]));
    if (this.#asked.has(key)) return;
    this.#asked.set(key, true, { ttl: memoryOf(reader) });
    if (outcome === "answered") {
      const cited = new Set(result.citations.map(({ document }) => document));
      return this.tryToAdd({ cited: [...cited] });
    }
    await this.tryToAdd({
      refused: await masked(question),
      doubtful: outcome === "doubtful",
      index,
      matches: matchesOf(result),
    });
  }

  async voted(
    reader: Reader,
    question: string,
    helpful: boolean,
    documents: string[],
  ): Promise<void> {
    const wording = await masked(question);
    const about = questionKey(wording);
    const key = JSON.stringify([reader.name, about]);
    const vote = this.#votes.get(key) ?? randomUUID();
    this.#votes.set(key, vote, { ttl: memoryOf(reader) });
    const wrong = helpful ? undefined : { question: wording, documents };
    await this.#questions.add({ vote, about, wrong });
  }

  /** A full disk is logged, and costs the caller no answer. */
  async tryToAdd(event: QuestionEvent): Promise<void> {
    await this.#questions.add(event).catch((error) => {
      this.#log.warn({}, `The question was not recorded: ${messageOf(error)}`);
    });
  }
}

/** Callers without a name cannot be told apart, so the next may soon be someone else. */
function memoryOf({ name }: Reader): number {
  return name === undefined ? HOUR_MS : 24 * HOUR_MS;
}

async function masked(question: string): Promise<string> {
  const { maskSecrets } = await import("../../text/secrets/mask.js");
  return maskSecrets(question).text;
}
