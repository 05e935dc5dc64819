import { appendFile, mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { rethrowUnless } from "../../core/errors.js";

/** A question that had no answer. */
export interface Refusal {
  refused: string;
  /** Some passage may have answered it. */
  doubtful?: boolean;
  /** The version of the index, if all of it was searched. */
  index?: string;
  /** The documents that came nearest to it. Its words may tell what is in them. */
  matches?: string[];
}

/** What came of putting a refused question to the whole index later. */
export interface Recheck {
  rechecked: string;
  outcome: "answered" | "doubtful" | "refused";
  index: string;
  matches?: string[];
}

/** A person's verdict on an answer. A later one with the same `vote` replaces it. */
export interface Vote {
  vote: string;
  /** The question's fingerprint. Its words are kept only if the answer was wrong. */
  about: string;
  wrong?: { question: string; documents: string[] };
}

export type QuestionEvent =
  Refusal | Recheck | Vote | { cited: string[] } | { dismissed: string[] };

/** Never says who asked. */
export type QuestionRecord = { at: string } & QuestionEvent;

const DAY_MS = 86_400_000;
const DAY_FILE = /^\d{4}-\d\d-\d\d\.jsonl$/;

/** A file a day, so that any process can append without the lock, and expiry is a deletion. */
export class QuestionLog {
  readonly #folder: string;
  readonly #retentionMs: number;
  #prunedOn = "";

  constructor(workDir: string, retentionDays: number) {
    this.#folder = join(workDir, "questions");
    this.#retentionMs = retentionDays * DAY_MS;
  }

  async add(event: QuestionEvent): Promise<void> {
    const record = { at: new Date().toISOString(), ...event };
    const day = record.at.slice(0, 10);
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    // The leading break keeps a record apart from one that a crash left unfinished.
    await appendFile(join(this.#folder, `${day}.jsonl`), `\n${JSON.stringify(record)}`);
    if (this.#prunedOn !== day) await this.prune();
    this.#prunedOn = day;
  }

  /** Deletes the days that have expired, and names the files that are left. */
  async prune(): Promise<string[]> {
    const names = await readdir(this.#folder).catch((error) => rethrowUnless("ENOENT", error));
    const kept: string[] = [];
    for (const name of names?.filter((one) => DAY_FILE.test(one)).sort() ?? []) {
      const path = join(this.#folder, name);
      if (Date.now() - Date.parse(name.slice(0, 10)) <= this.#retentionMs) kept.push(path);
      else await rm(path, { force: true });
    }
    return kept;
  }

  /** Oldest first. */
  async *records(): AsyncIterable<QuestionRecord> {
    for (const path of await this.prune()) {
      const lines = (await readFile(path, "utf8")).split("\n");
      yield* lines.filter(Boolean).flatMap(parseRecord);
    }
  }
}

function parseRecord(line: string): QuestionRecord[] {
  try {
    return [JSON.parse(line)];
  } catch {
    // A crash or a full disk cut it short, or another process is writing it now.
    return [];
  }
}
