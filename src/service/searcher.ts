import { type AccessExplanation, explainAccess } from "../access/explain.js";
import { OWNER, type Visible, visibleTo } from "../access/gate.js";
import type { Config } from "../config/config.js";
import type { Reader } from "../core/access.js";
import { messageOf, UsageError } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import type { Filters } from "../core/passage.js";
import { parseRequest } from "../core/requests.js";
import { toNotes } from "../core/results.js";
import { excerpt, findDocument } from "../navigation/read.js";
import { findGaps, type Gaps } from "../reports/gaps.js";
import { indexNotes } from "../reports/notes.js";
import { listedSources, type Status, statusOf } from "../reports/status.js";
import { Models } from "../retrieval/models.js";
import { QuestionLog } from "../store/question-log.js";
import { Store } from "../store/store.js";
import { type ReadRequest, readRequest } from "./requests.js";
import type { ReadResult, SourcesResult } from "./results.js";
import {
  type AskRequest,
  askRequest,
  type SearchRequest,
  searchRequest,
} from "./search/requests.js";
import type { AskResult, SearchResult } from "./search/results.js";
import { ask, type SearchContext, search } from "./search/search.js";

export interface SearcherOptions {
  log: Logger;
  /** Record no questions. */
  readOnly?: boolean;
}

export type CallOptions = Pick<SearchContext, "signal" | "isBusy" | "explain">;

/** The reading side of a knowledge base. The command line, MCP and the web page all call this. */
export class Searcher {
  #config: Config;
  readonly #options: SearcherOptions;
  readonly #store: Store;
  readonly #models: Models;
  readonly #questions: QuestionLog;

  constructor(config: Config, options: SearcherOptions) {
    this.#config = config;
    this.#options = options;
    this.#store = new Store(config);
    this.#models = new Models(config, options.log);
    this.#questions = new QuestionLog(config.workDir, config.questions.retentionDays);
  }

  async search(
    reader: Reader,
    request: SearchRequest,
    call: CallOptions = {},
  ): Promise<SearchResult> {
    const { query, limit, ...filters } = parseRequest(searchRequest, request);
    return this.#within(reader, filters, (context) =>
      search({ ...context, ...call }, query, limit),
    );
  }

  async ask(reader: Reader, request: AskRequest, call: CallOptions = {}): Promise<AskResult> {
    const { question, ...filters } = parseRequest(askRequest, request);
    return this.#within(reader, filters, async (context) => {
      const result = await ask({ ...context, ...call }, question);
      // With nothing to search, a refusal tells of no gap.
      if (context.visible.scope?.groups.length) await this.#record(question, result);
      return result;
    });
  }

  async read(reader: Reader, request: ReadRequest): Promise<ReadResult> {
    const range = parseRequest(readRequest, request);
    return excerpt(
      await this.#see(reader, (visible) => findDocument(visible, range.document)),
      range,
    );
  }

  async wholeDocument(
    reader: Reader,
    document: string,
  ): Promise<{ document: string; text: string }> {
    const { markdown } = await this.#see(reader, (visible) => findDocument(visible, document));
    return { document, text: markdown };
  }

  /** Every document that the reader may see, by name. */
  catalogue(reader: Reader): Promise<{ document: string; title: string }[]> {
    return this.#see(reader, async ({ scope }) => (await scope?.catalogue()) ?? []);
  }

  listSources(reader: Reader): Promise<SourcesResult> {
    return this.#store.read(async (view) => {
      const visible = await visibleTo(this.#config, view, reader);
      return {
        sources: listedSources(view.state, visible),
        ...toNotes(await indexNotes(view.state, visible)),
      };
    });
  }

  status(reader: Reader | typeof OWNER): Promise<Status> {
    return this.#store.read((view) => statusOf(this.#config, view, reader));
  }

  explainAccess(reader: Reader, document: string): Promise<AccessExplanation> {
    return this.#store.read((view) => explainAccess(this.#config, view, reader, document));
  }

  async gaps(reader: Reader | typeof OWNER, limit = 20): Promise<Gaps> {
    if (reader !== OWNER && !reader.operator) {
      throw new UsageError("Gaps are for operators. Set operator: true under the user in kb.yaml.");
    }
    return this.#store.read(async (view) => {
      const profile = view.snapshot?.recipe.embedding;
      const meaning = profile && (await this.#models.meaning(profile));
      const found = await findGaps(
        this.#questions,
        await visibleTo(this.#config, view, reader),
        meaning,
        limit,
      );
      if (!this.#config.questions.record)
        found.notes.push("Recording is off: see questions.record.");
      return found;
    });
  }

  /** Loads the models and the indexes, so that the first question does not wait for them. */
  async warm(): Promise<void> {
    if (!this.#options.readOnly) await this.#questions.prune();
    await this.#within(OWNER, {}, (context) => search(context, "warm up", 1));
    await this.#models.reranker();
  }

  /** Later requests follow these settings. The store and the models stay as they were opened. */
  reconfigure(config: Config): void {
    this.#config = config;
  }

  close(): void {
    this.#models.close();
  }

  #see<Result>(reader: Reader, work: (visible: Visible) => Promise<Result>): Promise<Result> {
    return this.#store.read(async (view) => work(await visibleTo(this.#config, view, reader)));
  }

  #within<Result>(
    reader: Reader | typeof OWNER,
    filters: Filters,
    work: (context: SearchContext) => Promise<Result>,
  ): Promise<Result> {
    const config = this.#config;
    return this.#store.read(async (view) => {
      const visible = await visibleTo(config, view, reader, filters);
      return work({ config, view, visible, models: this.#models, log: this.#options.log });
    });
  }

  /** A full disk is logged, and costs the caller no answer. */
  async #record(question: string, { status, citations }: AskResult): Promise<void> {
    if (this.#options.readOnly || !this.#config.questions.record) return;
    const { maskSecrets } = await import("../core/secrets.js");
    const outcome =
      status === "answered"
        ? { cited: [...new Set(citations.map(({ document }) => document))] }
        : { refused: maskSecrets(question).text };
    await this.#questions.add({ at: new Date().toISOString(), ...outcome }).catch((error) => {
      this.#options.log.warn({}, `The question was not recorded: ${messageOf(error)}`);
    });
  }
}
