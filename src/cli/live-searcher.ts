import { isDeepStrictEqual } from "node:util";
import type { Config } from "../config/config.js";
import type { LiveConfig } from "../config/live-config.js";
import { messageOf } from "../core/errors.js";
import { Searcher, type SearcherOptions } from "../service/searcher.js";

/** Time for the requests that a replaced searcher is still serving. */
const GRACE_MS = 60_000;

/** What a searcher reads only when it is made. */
function fixedSettings(config: Config): unknown {
  const { store, storageOptions, workDir, embedding, rerank, questions } = config;
  return [store, storageOptions, workDir, embedding, rerank, questions.retentionDays];
}

/** Gives a searcher that has the current settings, and loads its models when it is first asked. */
export function liveSearcher(live: LiveConfig, options: SearcherOptions): () => Searcher {
  const open = (): Searcher => {
    const opened = new Searcher(live.current, options);
    opened.warm().catch((error) => options.log.warn({}, messageOf(error)));
    return opened;
  };
  let searcher: Searcher | undefined;
  let settings = fixedSettings(live.current);
  live.addEventListener("change", () => {
    const former = searcher;
    former?.reconfigure(live.current);
    if (isDeepStrictEqual(settings, fixedSettings(live.current))) return;
    settings = fixedSettings(live.current);
    searcher = open();
    setTimeout(() => former?.close(), GRACE_MS).unref();
  });
  return () => {
    searcher ??= open();
    return searcher;
  };
}
