import { type Config, type ConfigOrigin, loadConfig, readerNamed } from "./config/config.js";
import { type Logger, SILENT } from "./core/log.js";
import type { ReadRequest } from "./service/requests.js";
import type { ReadResult, SourcesResult } from "./service/results.js";
import type { AskRequest, SearchRequest } from "./service/search/requests.js";
import type { AskResult, SearchResult } from "./service/search/results.js";
import { Searcher } from "./service/searcher.js";
import type { SyncReport } from "./sync/report.js";
import { Syncer, type SyncOptions } from "./sync/syncer.js";

export interface OpenOptions extends ConfigOrigin {
  /** Left out: nothing is logged. */
  log?: Logger;
}

/** Whose view to take. The program vouches for the name. Left out: what everyone may see. */
interface As {
  as?: string;
}

/** The four tools and the sync, for programs. Arguments and results are those of the tools. */
export class KnowledgeBase {
  readonly #config: Config;
  readonly #searcher: Searcher;
  readonly #log: Logger;

  private constructor(config: Config, log: Logger) {
    this.#config = config;
    this.#log = log;
    this.#searcher = new Searcher(config, { log });
  }

  static async open({ log = SILENT, ...origin }: OpenOptions): Promise<KnowledgeBase> {
    return new KnowledgeBase(await loadConfig(origin, { uses: ["embedding", "answer"] }), log);
  }

  async sync(options?: SyncOptions): Promise<SyncReport> {
    const syncer = new Syncer(this.#config, this.#log);
    return syncer.sync(options).finally(() => syncer.close());
  }

  search({ as, ...request }: SearchRequest & As): Promise<SearchResult> {
    return this.#searcher.search(readerNamed(this.#config, as), request);
  }

  ask({ as, ...request }: AskRequest & As): Promise<AskResult> {
    return this.#searcher.ask(readerNamed(this.#config, as), request);
  }

  read({ as, ...request }: ReadRequest & As): Promise<ReadResult> {
    return this.#searcher.read(readerNamed(this.#config, as), request);
  }

  listSources({ as }: As = {}): Promise<SourcesResult> {
    return this.#searcher.listSources(readerNamed(this.#config, as));
  }

  /** Ends the processes that run the models. */
  close(): void {
    this.#searcher.close();
  }
}
