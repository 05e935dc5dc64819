import { loadConfig, readerNamed } from "../config/config.js";
import type { Part } from "../config/variables.js";
import type { Reader } from "../core/access.js";
import { Searcher } from "../service/searcher.js";
import type { ReadingOptions } from "./options.js";
import { terminalLog } from "./terminal.js";

/** Runs a reading command. With --dir, the folder is synced first. */
export async function withSearcher<Result>(
  options: ReadingOptions & { readOnly?: boolean; uses?: Part[] },
  work: (searcher: Searcher, reader: Reader) => Promise<Result>,
): Promise<Result> {
  const config = await loadConfig(options, { uses: options.uses ?? ["embedding", "answer"] });
  const log = terminalLog(options.logLevel);
  if (options.dir !== undefined) {
    const { syncWithProgress } = await import("./sync.js");
    for (const { error, failed, skipped } of (await syncWithProgress(config, options)).sources) {
      if (error) log.warn({}, error);
      for (const { id, reason } of failed) log.warn({ id }, reason);
      if (skipped.length > 0)
        log.info({}, `Skipped files: ${skipped.length}. kb status --dir says why.`);
    }
  }
  const searcher = new Searcher(config, { log, readOnly: options.readOnly });
  try {
    return await work(searcher, readerNamed(config, options.as));
  } finally {
    await searcher.close();
  }
}
