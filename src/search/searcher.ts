import type { Config } from "../config/config.js";
import type { Reader } from "../core/access.js";
import { messageOf, UsageError } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import type { Filters } from "../core/passage.js";
import { canRead } from "../core/scripts.js";
import { QuestionLog } from "../store/question-log.js";
import type { Scope } from "../store/scope.js";
import { Store } from "../store/store.js";
import { OWNER, type Sight, sightOf } from "./admission.js";
import { answer } from "./answer.js";
import { type AccessExplanation, explainAccess } from "./explain.js";
import { type Findings, find } from "./find.js";
import { findGaps, type Gaps } from "./gaps.js";
import { Models } from "./models.js";
import { indexNotes, languageNote, MULTILINGUAL_ADVICE } from "./notes.js";
import { excerpt, findDocument } from "./read.js";
import {
  type AskRequest,
  askRequest,
  parseRequest,
  type ReadRequest,
  readRequest,
  type SearchRequest,
  searchRequest,
} from "./requests.js";
import { choose, toPassage } from "./rerank.js";
import {
  type AskResult,
  capped,
  type ReadResult,
  type SearchResult,
  type SourcesResult,
} from "./results.js";
import { listedSources, type Status, statusOf } from "./status.js";

export interface SearcherOptions {
  log: Logger;
  /** Record no questions. */
  readOnly?: boolean;
}

const PASSAGES_FOR_AN_ANSWER = 8;
const NOTHING = "There is nothing to search: the sources are empty, or closed to this reader.";

/** The reading side of a knowledge base. The command line, MCP and the web page all call this. */
export class Searcher {
  readonly #config: Config;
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

  async search(reader: Reader, request: SearchRequest): Promise<SearchResult> {
    const { query, limit, ...filters } = parseRequest(searchRequest, request);
    return this.#find(reader, query, limit, filters, async ({ candidates, notes }) =>
      capped({ passages: choose(candidates, limit).map(toPassage), notes }),
    );
  }

  async ask(reader: Reader, request: AskRequest): Promise<AskResult> {
    const { question, ...filters } = parseRequest(askRequest, request);
    const limit = PASSAGES_FOR_AN_ANSWER;
    return this.#find(reader, question, limit, filters, async (findings, scope) => {
      const options = { scope, limit, writer: this.#config.answer, log: this.#options.log };
      const result = await answer(findings, options);
      // With nothing to search, a refusal tells of no gap.
      if (scope) await this.#record(question, result);
      return result;
    });
  }

  async read(reader: Reader, request: ReadRequest): Promise<ReadResult> {
    const range = parseRequest(readRequest, request);
    return excerpt(await this.#see(reader, (sight) => findDocument(sight, range.document)), range);
  }

  async wholeDocument(
    reader: Reader,
    document: string,
  ): Promise<{ document: string; text: string }> {
    const { markdown } = await this.#see(reader, (sight) => findDocument(sight, document));
    return { document, text: markdown };
  }

  /** Every document that the reader may see, by name. */
  catalogue(reader: Reader): Promise<{ document: string; title: string }[]> {
    return this.#see(reader, async ({ scope }) => (await scope?.catalogue()) ?? []);
  }

  listSources(reader: Reader): Promise<SourcesResult> {
    return this.#store.read(async (view) => {
      const sight = await sightOf(this.#config, view, reader);
      return {
        sources: listedSources(view.state, sight),
        notes: await indexNotes(view.state, sight),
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
        await sightOf(this.#config, view, reader),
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
    await this.#find(OWNER, "warm up", 1, {}, async () => {});
    await this.#models.reranker();
  }

  close(): void {
    this.#models.close();
  }

  #see<Result>(reader: Reader, work: (sight: Sight) => Promise<Result>): Promise<Result> {
    return this.#store.read(async (view) => work(await sightOf(this.#config, view, reader)));
  }

  #find<Result>(
    reader: Reader | typeof OWNER,
    query: string,
    wanted: number,
    filters: Filters,
    finish: (findings: Findings, scope?: Scope) => Promise<Result>,
  ): Promise<Result> {
    return this.#store.read(async (view) => {
      const sight = await sightOf(this.#config, view, reader, filters);
      const { scope } = sight;
      const notes = [...(await indexNotes(view.state, sight)), ...languageNote(sight)];
      const profile = view.snapshot?.recipe.embedding;
      if (!profile || !scope?.groups.length) {
        return finish({ query, candidates: [], notes: notes.length > 0 ? notes : [NOTHING] });
      }

      if (!canRead(profile.literacy, query) && !notes.at(-1)?.endsWith(MULTILINGUAL_ADVICE)) {
        notes.push(`This query's language is searched by keyword only. ${MULTILINGUAL_ADVICE}`);
      }
      const findings = await find(scope, profile, this.#models, query, wanted);
      return finish({ ...findings, notes: [...notes, ...findings.notes] }, scope);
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
