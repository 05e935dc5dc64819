import type { Config } from "../../src/config/config.js";
import { SILENT } from "../../src/core/log.js";
import { Searcher } from "../../src/service/searcher.js";
import { evalset, folderSource, synced, writeConfig } from "./bench.js";

export const HANDBOOKS = ["handbook-artsy", "handbook-tts", "runbooks-moj"];

/** A set's index, made once and kept. */
export function indexOf(set: string, name = set, settings: object = {}): Promise<Config> {
  return synced(writeConfig(name, { ...settings, ...folderSource(evalset(set).docs) }));
}

/** The same for a wiki whose people also ask in other languages. */
export function multilingualIndexOf(set: string): Promise<Config> {
  return indexOf(set, `${set}-multilingual`, { languages: ["en", "zh", "de", "es", "ja"] });
}

export async function withSearcher<Result>(
  config: Config,
  work: (searcher: Searcher) => Promise<Result>,
): Promise<Result> {
  const searcher = new Searcher(config, { log: SILENT });
  return work(searcher).finally(() => searcher.close());
}
