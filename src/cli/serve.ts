import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type Config, loadConfig, readerNamed } from "../config/config.js";
import { messageOf, UsageError } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import type { Searcher } from "../service/searcher.js";
import type { GlobalOptions } from "./options.js";
import { interruption, terminalLog } from "./terminal.js";

interface Options extends GlobalOptions {
  http?: string;
  readOnly?: boolean;
  as?: string;
}

/** Time for the client's handshake, which loading the store would hold up. */
const HANDSHAKE_MS = 250;
const RETRY_MS = 10_000;

export async function run(options: Options): Promise<void> {
  const config = await loadConfig(options);
  if (options.http === undefined) await serveOnStdio(config, options);
  else await serveOnHttp(config, options, addressOf(options.http));
  // A model's download or a stuck connection must not keep an orphan alive.
  process.stdout.write("", () => process.exit());
}

async function serveOnStdio(config: Config, options: Options): Promise<void> {
  const [{ serveStdio }, { createServer }] = await Promise.all([
    import("@modelcontextprotocol/server/stdio"),
    import("../mcp/server.js"),
  ]);
  // Standard output belongs to the protocol, whatever a plugin prints.
  globalThis.console = new console.Console(process.stderr);
  const log = terminalLog(options.logLevel);
  const stop = interruption();
  process.stdin.once("close", () => stop.abort()).once("end", () => stop.abort());

  let opening: Promise<Searcher> | undefined;
  const searcher = (): Promise<Searcher> => {
    opening ??= openSearcher(config, options, log);
    return opening;
  };
  const reader = readerNamed(config, options.as);
  const server = serveStdio(() => createServer({ reader, searcher, log }), {
    onerror: (error) => log.warn({}, messageOf(error)),
  });
  await sleep(HANDSHAKE_MS);
  if (!stop.signal.aborted) await untilStopped(config, options, await searcher(), log, stop.signal);
  await server.close();
}

async function serveOnHttp(
  config: Config,
  options: Options,
  address: { host: string; port: number },
): Promise<void> {
  const { serveHttp } = await import("../http/server.js");
  const { serverLog } = await import("../http/audit.js");
  const log = serverLog(options.logLevel);
  const { signal } = interruption();
  const searcher = await openSearcher(config, options, log);
  const local = readerNamed(config, options.as);
  const readOnly = options.readOnly ?? false;
  const server = await serveHttp({ config, searcher, log, local, readOnly, ...address });
  log.info({ url: server.url }, `Listening on ${server.url}, with MCP at /mcp`);
  const closed = once(signal, "abort").then(() => server.close());
  await untilStopped(config, options, searcher, log, signal);
  await closed;
  log.info({}, "Stopped");
}

async function openSearcher(config: Config, { readOnly }: Options, log: Logger): Promise<Searcher> {
  const { Searcher } = await import("../service/searcher.js");
  return new Searcher(config, { log, readOnly });
}

/** The work beside serving: loading the models, and keeping the index fresh. */
async function untilStopped(
  config: Config,
  { readOnly }: Options,
  searcher: Searcher,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  searcher.warm().catch((error) => log.warn({}, messageOf(error)));
  while (!signal.aborted) {
    const stopped = once(signal, "abort");
    if (readOnly || config.sources.length === 0) await stopped;
    else {
      const { keepFresh } = await import("../sync/triggers.js");
      await keepFresh(config, log, signal).catch(async (error) => {
        log.error({}, messageOf(error));
        await Promise.race([stopped, sleep(RETRY_MS)]);
      });
    }
  }
}

function addressOf(text: string): { host: string; port: number } {
  const [, host = "127.0.0.1", port] = /^(?:\[?(.+?)\]?:)?(\d{1,5})$/.exec(text) ?? [];
  if (port === undefined || Number(port) > 65535) {
    throw new UsageError(`--http ${text} is no address. Write a port, or HOST:PORT.`);
  }
  return { host, port: Number(port) };
}
