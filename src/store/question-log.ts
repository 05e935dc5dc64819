import { appendFile, mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { rethrowUnless } from "../core/errors.js";

/** A refused question, or the documents that an answer cited. Never who asked. */
export type QuestionRecord = { at: string } & ({ refused: string } | { cited: string[] });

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

  async add(record: QuestionRecord): Promise<void> {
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
      for (const line of lines.filter((one) => /["\]]\}$/.test(one))) yield JSON.parse(line);
    }
  }
}
