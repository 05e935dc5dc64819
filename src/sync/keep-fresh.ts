import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Config } from "../config/config.js";
import type { LiveConfig } from "../config/live-config.js";
import { messageOf, rethrowUnless } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import { WorkQueue } from "../store/queue.js";
import { type FreshnessOptions, followed, runTriggers } from "./triggers.js";

const RETRY_MS = 10_000;

/** Keeps the index fresh until the signal aborts, and starts afresh when its settings change. */
export async function keepFresh(
  live: LiveConfig,
  log: Logger,
  stop: AbortSignal,
  options: FreshnessOptions = {},
): Promise<void> {
  let previous = live.current;
  while (!stop.aborted) {
    const config = live.current;
    const round = new AbortController();
    const { signal } = round;
    const ended = once(signal, "abort");
    const endIfChanged = (): void => {
      if (!isDeepStrictEqual(syncSettings(config), syncSettings(live.current))) round.abort();
    };
    stop.addEventListener("abort", () => round.abort(), { signal });
    live.addEventListener("change", endIfChanged, { signal });
    try {
      await queueChanged(previous, config, options);
      previous = config;
      await (config.sources.length === 0 ? ended : runTriggers(config, log, signal, options));
    } catch (error) {
      log.error({}, messageOf(error));
      await sleep(RETRY_MS, null, { signal }).catch((cause) => rethrowUnless("ABORT_ERR", cause));
    }
    round.abort();
  }
}

/** What a sync reads of the configuration. A changed token or group leaves a long sync running. */
function syncSettings(config: Config): { shared: unknown; bySource: Map<string, unknown> } {
  const { store, storageOptions, workDir, embedding, languages, maskSecrets, sources } = config;
  return {
    shared: [store, storageOptions, workDir, embedding, languages, maskSecrets],
    bySource: new Map(
      sources.map(({ description: _, folders, ...source }) => [source.name, [source, folders.id]]),
    ),
  };
}

/** A source is listed again when its settings change, since they decide its pages and readers. */
async function queueChanged(before: Config, now: Config, options: FreshnessOptions): Promise<void> {
  const [old, current] = [syncSettings(before), syncSettings(now)];
  const queue = new WorkQueue(now.workDir);
  for (const { name } of followed(now, options)) {
    const isSame =
      isDeepStrictEqual(old.shared, current.shared) &&
      isDeepStrictEqual(old.bySource.get(name), current.bySource.get(name));
    if (!isSame) await queue.add(name, "everything");
  }
}
