import type { Config } from "../config/config.js";
import { embeddingFor } from "../config/models.js";
import { fingerprint } from "../core/hash.js";
import type { Logger } from "../core/log.js";
import type { EmbeddingProfile } from "../core/recipe.js";
import type { Embedder } from "../models/embedder.js";
import { withoutQuery } from "../models/endpoint.js";
import { profileOf, weightsFingerprint } from "../models/profile.js";
import type { IndexTable, MakeRoom } from "../store/index-table.js";
import type { WorkQueue } from "../store/queue.js";
import type { IndexedDocument, StoredDocument } from "../store/rows.js";
import { FORMAT_VERSION, type State } from "../store/state.js";
import type { Upkeep } from "../store/upkeep.js";
import type { Writer } from "../store/writer.js";
import { CHUNKER_VERSION } from "../text/chunk.js";
import { skippedDocument, toIndexedDocument } from "./indexed-document.js";
import { WritePath } from "./write-path.js";

export interface IndexesOptions {
  config: Config;
  writer: Writer;
  queue: WorkQueue;
  log: Logger;
  signal: AbortSignal;
  openEmbedder(profile: EmbeddingProfile): Promise<Embedder>;
  pauseModels: MakeRoom;
}

const DOCUMENTS_PER_COPY = 200;
const LARGE_BACKLOG = 15_000;

/** Known without loading the model, so that a sync with nothing to do loads none. */
export async function recipeId(config: Config, state: State): Promise<string> {
  const { apiKey: _, ...choice } = embeddingFor(config, state);
  // A new api-version, or a new key in the query, changes no vector.
  if (choice.url) choice.url = withoutQuery(choice.url);
  return fingerprint(JSON.stringify([choice, await weightsFingerprint(choice), CHUNKER_VERSION]));
}

/**
 * Where a sync's changes go: the index of the configured recipe and, while that one is being built,
 * also the index that searches still read, so that edits and revocations do not wait for it.
 */
export class Indexes {
  readonly target: IndexTable;
  readonly writePath: WritePath;
  readonly #options: IndexesOptions;
  #outgoing: IndexTable | undefined;

  private constructor(options: IndexesOptions, target: IndexTable, outgoing?: IndexTable) {
    this.#options = options;
    this.target = target;
    this.#outgoing = outgoing;
    this.writePath = new WritePath(
      () => (this.#outgoing ? [this.#outgoing, target] : [target]),
      (source, ids) => options.queue.add(source, ids),
    );
  }

  static async open(options: IndexesOptions): Promise<Indexes> {
    const { config, writer, log } = options;
    const id = await recipeId(config, writer.state);
    const { active, next } = writer.state.manifest ?? {};
    if (active?.recipe.id === id) {
      if (next) await writer.setIndexes(active);
      return new Indexes(options, await writer.openIndex(active));
    }

    const { apiKey, ...choice } = embeddingFor(config, writer.state);
    const target =
      next?.recipe.id === id
        ? await writer.openIndex(next)
        : await writer.createIndex({
            id,
            format: FORMAT_VERSION,
            embedding: await profileOf(choice, apiKey, log),
          });
    if (!active) return new Indexes(options, target);

    log.info({}, `Re-indexing for ${choice.model}. Searches use the old index until it is done.`);
    const outgoing = await writer.openIndex(active);
    const indexes = new Indexes(options, target, outgoing);
    await indexes.#copyFrom(outgoing);
    return indexes;
  }

  embedder(): Promise<Embedder> {
    return this.#options.openEmbedder(this.target.recipe.embedding);
  }

  tidy(occasion: Upkeep): Promise<void> {
    return this.target.tidy(occasion, this.#options.pauseModels);
  }

  /**
   * Until a first source is read, and while very many passages wait for vectors, getting them in
   * matters more than the speed of a search.
   */
  async tidyAmidWork(): Promise<void> {
    const sources = [...this.#options.writer.state.sources.values()];
    const isFilling =
      !sources.some(({ syncedAt }) => syncedAt) ||
      (await this.target.countPending()) >= LARGE_BACKLOG;
    await this.tidy(isFilling ? "filling" : "busy");
  }

  /** Once every vector is made, searches move to the new index. */
  activate(): Promise<void> {
    return this.writePath.turns.add(async () => {
      if (!this.#outgoing) return;
      await this.tidy("finished");
      this.#outgoing.close();
      this.#outgoing = undefined;
      await this.#options.writer.setIndexes({
        table: this.target.name,
        recipe: this.target.recipe,
      });
    });
  }

  async close(): Promise<void> {
    await this.writePath.turns.onIdle();
    this.#outgoing?.close();
    this.target.close();
  }

  /** The store holds every document whole, so a new recipe needs no source. */
  async #copyFrom(outgoing: IndexTable): Promise<void> {
    const [wanted, copied] = [await outgoing.entries(), await this.target.entries()];
    await this.target.remove([...copied.keys()].filter((name) => !wanted.has(name)));
    const names = [...wanted.keys()].filter(
      (name) => JSON.stringify(wanted.get(name)) !== JSON.stringify(copied.get(name)),
    );
    const embedder = await this.embedder();
    const isSameModel = givesSameVectors(outgoing.recipe.embedding, this.target.recipe.embedding);
    const recut = (stored: StoredDocument): IndexedDocument =>
      stored.entry.skipped
        ? skippedDocument(stored.entry, stored.entry.skipped)
        : toIndexedDocument(stored, embedder, embedder.profile.scripts);
    for (let start = 0; start < names.length; start += DOCUMENTS_PER_COPY) {
      this.#options.signal.throwIfAborted();
      const batch = names.slice(start, start + DOCUMENTS_PER_COPY);
      const vectors = isSameModel ? await outgoing.vectorsOf(batch) : undefined;
      const documents = await outgoing.documents(batch);
      await this.target.replace(documents.map(recut), vectors);
    }
  }
}

/** A profile that records no weights is taken to have the same. */
function givesSameVectors(old: EmbeddingProfile, now: EmbeddingProfile): boolean {
  const keys = ["model", "url", "pooling", "passagePrefix", "maxTokens", "dimensions"] as const;
  // An endpoint pools as it sees fit.
  const isSame = (key: (typeof keys)[number]): boolean =>
    old[key] === now[key] || (key === "pooling" && now.url !== undefined);
  return keys.every(isSame) && (old.weights ?? now.weights) === now.weights;
}
