import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Config, Source } from "../../config/config.js";
import { createConnector } from "../../config/connectors.js";
import type { Connector } from "../../core/connector.js";
import { type Document, documentName, type Entry } from "../../core/document.js";
import { KbError, messageOf, UnindexableError } from "../../core/errors.js";
import type { Remarks } from "./check.js";
import { emptyGroups } from "./groups.js";
import { describeReaders } from "./readers.js";

const STEP_TIMEOUT_MS = 120_000;
/** A listing that has begun to give documents is left after this long. */
const LISTING_MS = 20_000;
const DOCUMENTS_TO_TRY = 10;

/** Takes one real page through listing, fetching and its permissions. Nothing is stored. */
export async function checkSource(
  config: Config,
  source: Source,
  remarks: Remarks,
): Promise<string> {
  // A folder of its own, since a sync may be using the source's git mirror.
  const workDir = await mkdtemp(join(tmpdir(), "kb-doctor-"));
  try {
    const connector = await createConnector({ ...config, workDir }, source, { warn: remarks.warn });
    await tryConnector(config, source, connector, remarks);
  } finally {
    await rm(workDir, { recursive: true, force: true });
  }
  const advice = source.readers ? "" : "; state its readers before kb serve --http";
  return `${source.type}, readable${advice}`;
}

async function tryConnector(
  config: Config,
  source: Source,
  connector: Connector,
  remarks: Remarks,
): Promise<void> {
  const checked = await inTime(async (signal) => {
    await connector.check?.(signal);
    return true;
  });
  if (!checked) throw tooSlow("It did not answer");

  const entries = await listSome(source, connector, remarks);
  for (const warning of emptyGroups(config, source, entries)) remarks.warn(warning);
  const document = await fetchOne(source, connector, entries, remarks);
  if (!document) return;
  const name = documentName(source.name, document.id);
  remarks.note(`Read ${JSON.stringify(document.title)} (${name}).`);
  if (document.warning) remarks.warn(`${name}: ${document.warning}`);

  const hasDirectory = source.readers === "inherit" && connector.directory;
  const directory = await inTime(async (signal) =>
    hasDirectory ? connector.directory?.(signal) : undefined,
  );
  if (hasDirectory && !directory) {
    remarks.warn("Its accounts and groups take over two minutes to read, so they were not tried.");
    return;
  }
  describeReaders(config, source, document, directory, remarks);
}

async function listSome(
  source: Source,
  connector: Connector,
  { note, warn }: Remarks,
): Promise<Entry[]> {
  const entries: Entry[] = [];
  const enough = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const isComplete = await inTime(async (signal) => {
    for await (const entry of connector.list(signal)) {
      if (!source.folders.leavesOut(entry.id)) entries.push(entry);
      timer ??= setTimeout(() => enough.abort(), LISTING_MS);
      signal.throwIfAborted();
    }
    return true;
  }, enough.signal).finally(() => clearTimeout(timer));

  const count = entries.length === 1 ? "1 document" : `${entries.length} documents`;
  if (entries.length > 0 && isComplete) note(`Listed ${count}.`);
  else if (entries.length > 0) note(`Listed ${count} and stopped. kb sync reports on the rest.`);
  else if (isComplete) warn("It holds no document. Check its options, and what its token may see.");
  else warn("Its listing gave no document within two minutes, so none was tried. Run kb sync.");

  const troubled = entries.filter(({ warning }) => warning);
  if (troubled[0]) {
    const { id, warning } = troubled[0];
    warn(`${troubled.length} of ${count} came with a warning. That of ${id} is: ${warning}`);
  }
  return entries;
}

/** Fetched as after a webhook, so that the page's own permissions are read as well. */
async function fetchOne(
  source: Source,
  connector: Connector,
  entries: Entry[],
  { warn }: Remarks,
): Promise<Document | undefined> {
  let reason: string | undefined;
  for (const { id } of entries.slice(0, DOCUMENTS_TO_TRY)) {
    try {
      const document = await inTime((signal) => connector.fetch(id, signal));
      if (document === undefined) throw tooSlow("It did not come");
      if (document) return document;
      reason = `${id} is listed, but is gone when it is fetched.`;
    } catch (cause) {
      reason = `${documentName(source.name, id)}: ${messageOf(cause)}`;
      if (!(cause instanceof UnindexableError))
        throw new KbError(`Cannot read ${reason}`, { cause });
    }
  }
  if (reason) warn(`None of the first documents has text to index. ${reason}`);
  return undefined;
}

/** Undefined if the step ran out of time, or was stopped. */
async function inTime<Value>(
  step: (signal: AbortSignal) => Promise<Value>,
  stop?: AbortSignal,
): Promise<Value | undefined> {
  const timeout = AbortSignal.timeout(STEP_TIMEOUT_MS);
  try {
    return await step(stop ? AbortSignal.any([timeout, stop]) : timeout);
  } catch (error) {
    if (timeout.aborted || stop?.aborted) return undefined;
    throw error;
  }
}

function tooSlow(what: string): KbError {
  return new KbError(`${what} within two minutes. Check its address and any proxy.`);
}
