import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { KbError, rethrowUnless } from "../core/errors.js";
import { departureFromFormat2 } from "./migrations/from-format-2.js";
import type { Restriction } from "./rows.js";

/** The text of a restricted document that is gone, and may turn up elsewhere. */
export interface Departure {
  source: string;
  id: string;
  rules: Restriction[];
  /** The lowest hashes of its phrases, packed, by which it is known again after an edit. */
  phrases: string;
  at: number;
  /** Absent if the document was deleted. */
  cause?: "edited" | "renamed";
}

export const DEPARTURE_PHRASES = 512;
const DAY_MS = 86_400_000;
const DAYS_KEPT = 90;

/** A file for each source. They are kept beside the index, so that they outlive a rebuild. */
export class Departures {
  readonly #folder: string;

  constructor(workDir: string) {
    this.#folder = join(workDir, "departures");
  }

  async all(): Promise<Departure[]> {
    const files = await readdir(this.#folder).catch((error) => rethrowUnless("ENOENT", error));
    const sources = (files ?? []).filter((file) => file.endsWith(".json"));
    return (await Promise.all(sources.map((file) => this.read(basename(file, ".json"))))).flat();
  }

  async read(source: string): Promise<Departure[]> {
    const path = this.#pathOf(source);
    try {
      const stored: Departure[] = JSON.parse(await readFile(path, "utf8"));
      return (
        stored
          // A copy of an earlier version was made before the edit, and is met at once.
          .filter(
            ({ at, cause }) => at > Date.now() - DAY_MS * (cause === "edited" ? 1 : DAYS_KEPT),
          )
          .map((departure) => departureFromFormat2(departure, source))
      );
    } catch (error) {
      if (!(error instanceof SyntaxError)) return rethrowUnless("ENOENT", error) ?? [];
      throw new KbError(
        `${path} is damaged. Check that no restricted page has been moved, then delete the file.`,
      );
    }
  }

  async write(source: string, departures: Departure[]): Promise<void> {
    if (departures.length === 0) return rm(this.#pathOf(source), { force: true });
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    await writeFileAtomic(this.#pathOf(source), JSON.stringify(departures));
  }

  #pathOf(source: string): string {
    return join(this.#folder, `${source}.json`);
  }
}
