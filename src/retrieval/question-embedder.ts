import { canRead } from "../core/scripts.js";
import type { Embedder } from "../models/embedder.js";
import { knownOf } from "../models/known.js";

const UNRELATED = [
  "The invoice is due on Friday.",
  "How do glaciers form?",
  "Restart the router after the update.",
  "She plays the cello in a quartet.",
  "What is the dose for a child?",
];

/** A question's vector, and how to compare others with it. */
export interface QueryVector {
  model: string;
  vector: Float32Array;
  similarityTo(other: Float32Array): number;
  between(one: Float32Array, other: Float32Array): number;
  similarityToTexts(texts: string[]): Promise<number[]>;
}

/** An embedding model, with its similarities put on a scale that is the same for every model. */
export class QuestionEmbedder {
  readonly #embedder: Embedder;
  /** The cosine of unrelated texts is about 0 for some models, and over 0.7 for others. */
  readonly #cosines: [unrelated: number, same: number];

  private constructor(embedder: Embedder, cosines: [number, number]) {
    this.#embedder = embedder;
    this.#cosines = cosines;
  }

  /** Also shows that the model works. One that is not known is given a scale by a few sentences. */
  static async measure(embedder: Embedder): Promise<QuestionEmbedder> {
    const vectors = await embedder.queries(UNRELATED);
    const all = vectors.flatMap((a, index) => vectors.slice(index + 1).map((b) => dot(a, b)));
    const mean = all.reduce((sum, cosine) => sum + cosine) / all.length;
    const { cosines } = knownOf(embedder.profile.model);
    return new QuestionEmbedder(embedder, cosines ?? [Math.min(Math.max(mean, 0), 0.95), 1]);
  }

  /** A vector for each question that the model can read. */
  async of(questions: string[], signal?: AbortSignal): Promise<(Float32Array | undefined)[]> {
    const readable = questions.filter((text) => canRead(this.#embedder.profile.scripts, text));
    const vectors = readable.length > 0 ? await this.#embedder.queries(readable, signal) : [];
    return questions.map((text) => vectors[readable.indexOf(text)]);
  }

  /** Undefined if the model cannot read it. */
  async embed(question: string, signal?: AbortSignal): Promise<QueryVector | undefined> {
    const [vector] = await this.of([question], signal);
    if (!vector) return undefined;
    const similarityTo = (other: Float32Array): number => this.similarity(vector, other);
    return {
      model: this.#embedder.profile.model,
      vector,
      similarityTo,
      between: (one, other) => this.similarity(one, other),
      similarityToTexts: async (texts) =>
        (await this.#embedder.passages(texts, signal)).map(similarityTo),
    };
  }

  /** 0 for unrelated texts, 1 for the same. */
  similarity(a: Float32Array, b: Float32Array): number {
    const [unrelated, same] = this.#cosines;
    return (dot(a, b) - unrelated) / (same - unrelated);
  }
}

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}
