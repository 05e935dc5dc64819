import { z } from "zod";
import { type Config, configFromObject, loadConfig, readerNamed } from "./config/config.js";
import type { configSchema } from "./config/schema.js";
import type { Reader } from "./core/access.js";
import type { Connector, ConnectorDefinition } from "./core/connector.js";
import { KbError, UsageError } from "./core/errors.js";
import { type Logger, SILENT } from "./core/log.js";
import { parseRequest } from "./core/requests.js";
import type { ListRequest, ReadRequest } from "./service/requests.js";
import type { ListResult, ReadResult, SourcesResult } from "./service/results.js";
import type { AskRequest, SearchRequest } from "./service/search/requests.js";
import type { AskResult, SearchResult } from "./service/search/results.js";
import { Searcher } from "./service/searcher.js";
import type { SyncReport } from "./sync/report.js";
import { Syncer, type SyncOptions } from "./sync/syncer.js";

/** The keys and values of a kb.yaml. */
export type Configuration = z.input<typeof configSchema>;

const identity = z.strictObject({
  name: z.string().optional(),
  /** They add to those that the configuration gives this name. */
  groups: z.array(z.string()).optional(),
  /** Account id or login by source name, for sources that hide emails. */
  accounts: z.record(z.string(), z.string()).optional(),
});

/** A person's name, or their name and groups. The program vouches for it. */
export type Identity = string | z.input<typeof identity>;

/** Whose view to take. Left out: the one given when opening, or else what everyone may see. */
export interface As {
  as?: Identity;
}

export interface OpenOptions extends As {
  /** The path of a kb.yaml, or its content as an object. Default: KB_CONFIG, then ./kb.yaml. */
  config?: string | Configuration;
  /** A Markdown folder to serve with no configuration. */
  dir?: string;
  /** Where the relative paths of a configuration object start. Default: the current folder. */
  baseDir?: string;
  /** Connectors of the program's own, by the name that a source gives as its `type`. */
  connectors?: Record<string, ConnectorDefinition | Connector>;
  /** Left out: nothing is logged. */
  log?: Logger;
}

/** The tools and the sync, for programs. Arguments and results are those of the tools. */
export class KnowledgeBase {
  readonly #config: Config;
  readonly #searcher: Searcher;
  readonly #log: Logger;
  readonly #as: Identity | undefined;
  readonly #running = new Set<Promise<unknown>>();
  #closing = new AbortController();

  private constructor(config: Config, { log = SILENT, as }: OpenOptions) {
    this.#config = config;
    this.#log = log;
    this.#as = as;
    this.#searcher = new Searcher(config, { log });
  }

  static async open(options: OpenOptions): Promise<KnowledgeBase> {
    return new KnowledgeBase(await configOf(options), options);
  }

  sync(options: SyncOptions = {}): Promise<SyncReport> {
    return this.#run(async (closing) => {
      const signal = AbortSignal.any([closing, options.signal ?? closing]);
      const syncer = new Syncer(this.#config, this.#log);
      return syncer.sync({ ...options, signal }).finally(() => syncer.close());
    });
  }

  search({ as, ...request }: SearchRequest & As): Promise<SearchResult> {
    return this.#run(() => this.#searcher.search(this.#reader(as), request));
  }

  ask({ as, ...request }: AskRequest & As): Promise<AskResult> {
    return this.#run(() => this.#searcher.ask(this.#reader(as), request));
  }

  read({ as, ...request }: ReadRequest & As): Promise<ReadResult> {
    return this.#run(() => this.#searcher.read(this.#reader(as), request));
  }

  listDocuments({ as, ...request }: ListRequest & As = {}): Promise<ListResult> {
    return this.#run(() => this.#searcher.list(this.#reader(as), request));
  }

  listSources({ as }: As = {}): Promise<SourcesResult> {
    return this.#run(() => this.#searcher.listSources(this.#reader(as)));
  }

  /**
   * Stops a running sync, lets other calls finish, and releases the models' processes and the
   * store's files. A later call opens them again.
   */
  async close(): Promise<void> {
    this.#closing.abort(new KbError("The knowledge base was closed during the sync."));
    this.#closing = new AbortController();
    while (this.#running.size > 0) await Promise.allSettled(this.#running);
    await this.#searcher.close();
  }

  async #run<Result>(work: (closing: AbortSignal) => Promise<Result>): Promise<Result> {
    const running = work(this.#closing.signal);
    this.#running.add(running);
    return running.finally(() => this.#running.delete(running));
  }

  #reader(as = this.#as): Reader {
    if (typeof as !== "object") return readerNamed(this.#config, as);
    const { name, groups = [], accounts } = parseRequest(z.object({ as: identity }), { as }).as;
    const known = readerNamed(this.#config, name);
    return {
      ...known,
      groups: [...known.groups, ...groups],
      accounts: { ...known.accounts, ...accounts },
    };
  }
}

function configOf({ config, dir, baseDir = ".", connectors = {} }: OpenOptions): Promise<Config> {
  const definitions = new Map(
    Object.entries(connectors).map(([type, one]) => [type, definitionOf(type, one)]),
  );
  if (typeof config !== "object") {
    return loadConfig({ config, dir }, { uses: ["embedding", "answer"], connectors: definitions });
  }
  if (dir !== undefined) throw new UsageError("Use dir or config, not both.");
  return configFromObject(config, baseDir, definitions);
}

/** A connector that the program has made itself takes no options. */
function definitionOf(type: string, given: ConnectorDefinition | Connector): ConnectorDefinition {
  if ("create" in given && "options" in given) return given;
  if (!("list" in given && "fetch" in given)) {
    throw new UsageError(
      `connectors.${type}: give the result of defineConnector, or an object with list and fetch.`,
    );
  }
  return {
    options: z.strictObject({}),
    inherit: given.directory && true,
    create: () => given,
  };
}
