import { type Config, loadConfig, type Source } from "../config/config.js";
import { createConnector } from "../config/connectors.js";
import { KbError, messageOf } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import { AnswerWriter } from "../models/answer-writer.js";
import { Embedder } from "../models/embedder.js";
import { InferencePool } from "../models/inference.js";
import { profileOf } from "../models/profile.js";
import { Reranker } from "../models/reranker.js";
import { Store } from "../store/store.js";
import { Writer } from "../store/writer.js";
import type { GlobalOptions } from "./options.js";
import { print, terminalLog } from "./terminal.js";

/** Resolves to what it found, or throws the fault with its remedy. */
type Check = [subject: string, check: () => Promise<string>];

const SOURCE_TIMEOUT_MS = 60_000;

export async function run(options: GlobalOptions): Promise<boolean> {
  const config = await loadConfig(options);
  const log = terminalLog(options.logLevel);
  const pool = new InferencePool("questions");
  const checks: Check[] = [
    ["configuration", async () => config.origin.config ?? `the folder ${config.origin.dir}`],
    ...modelChecks(config, pool, log),
    ["store", () => checkStore(config)],
    ...config.sources.map(
      (one): Check => [`source ${one.name}`, () => checkSource(config, one, log)],
    ),
  ];
  const { oidc } = config.http;
  if (oidc) {
    const { OidcProvider } = await import("../http/oidc.js");
    checks.push(["sign-in", async () => (await new OidcProvider(oidc).discover()).issuer]);
  }

  let isHealthy = true;
  for (const [subject, check] of checks) {
    try {
      print(`ok    ${subject}: ${await check()}`);
    } catch (error) {
      isHealthy = false;
      print(`FAIL  ${subject}: ${messageOf(error)}`);
    }
  }
  pool.close();
  return isHealthy;
}

function modelChecks(
  { embedding, rerank, answer }: Config,
  pool: InferencePool,
  log: Logger,
): Check[] {
  const { apiKey, ...choice } = embedding;
  const embed = async (): Promise<string> => {
    const profile = await profileOf(choice, apiKey, log);
    await (await Embedder.open(profile, { pool, purpose: "questions", apiKey, log })).queries([
      "a",
    ]);
    return `${profile.model}, ${profile.dimensions} dimensions`;
  };
  const checks: Check[] = [["embedding model", embed]];
  if (rerank) {
    const judge = async (): Promise<string> => {
      await (await Reranker.open(rerank.model, pool, log)).judge("a", ["b"]);
      return rerank.model;
    };
    checks.push(["reranker", judge]);
  }
  if (answer) {
    const write = async (): Promise<string> => {
      await new AnswerWriter(answer).write("What colour is the door?", ["The door is green."]);
      return `${answer.model} at ${answer.url}`;
    };
    checks.push(["answer endpoint", write]);
  }
  return checks;
}

async function checkStore(config: Config): Promise<string> {
  const store = new Store(config);
  const format = await store.read(async ({ state, snapshot }) => {
    await snapshot?.scope(() => true);
    return state.manifest?.format;
  });
  const found = `${config.store}, ${format ? `format ${format}` : "empty until kb sync has run"}`;
  if (config.sources.length === 0) return found;
  const writer = await Writer.tryOpen(store, () => {});
  if (!(writer instanceof Writer)) return `${found}, being written by a sync`;
  await writer.release();
  return `${found}, writable`;
}

async function checkSource(config: Config, source: Source, log: Logger): Promise<string> {
  const warn = (message: string): void => log.warn({ source: source.name }, message);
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
