import type { Config, Source } from "../../config/config.js";
import { createConnector } from "../../config/connectors.js";
import { KbError } from "../../core/errors.js";
import type { Remarks } from "./check.js";

const SOURCE_TIMEOUT_MS = 60_000;

export async function checkSource(
  config: Config,
  source: Source,
  { warn }: Remarks,
): Promise<string> {
  const connector = await createConnector(config, source, { warn });
  const signal = AbortSignal.timeout(SOURCE_TIMEOUT_MS);
  try {
    if (connector.check) await connector.check(signal);
    else for await (const _ of connector.list(signal)) break;
  } catch (error) {
    if (!signal.aborted) throw error;
    throw new KbError("It did not answer within a minute. Check its address and any proxy.");
  }
  return `${source.type}, readable${source.readers ? "" : "; state its readers before kb serve --http"}`;
}
