import { mkdir, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { KbError, rethrowUnless } from "../core/errors.js";

/** A document that has left a restricted folder, and may turn up elsewhere. */
export interface Departure {
  id: string;
  /** The folder rules that held for it. */
  patterns: string[];
  /** Hashes of some of its phrases, by which it is known again after an edit. */
  phrases: string[];
  at: number;
}

/** One source's departures. They are kept beside the index, so that they outlive a rebuild. */
export class DepartureFile {
  readonly #path: string;

  constructor(workDir: string, source: string) {
    this.#path = join(workDir, "departures", `${source}.json`);
  }

  async read(): Promise<Departure[]> {
    try {
      return JSON.parse(await readFile(this.#path, "utf8"));
    } catch (error) {
      if (!(error instanceof SyntaxError)) return rethrowUnless("ENOENT", error) ?? [];
      throw new KbError(
        `${this.#path} is damaged. Check that no page has left a restricted folder, then run ` +
          "kb sync --allow-moves.",
      );
    }
  }

  async write(departures: Departure[]): Promise<void> {
    if (departures.length === 0) return rm(this.#path, { force: true });
    await mkdir(dirname(this.#path), { recursive: true, mode: 0o700 });
    await writeFileAtomic(this.#path, JSON.stringify(departures));
  }
}
