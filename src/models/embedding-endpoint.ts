import { KbError } from "../core/errors.js";
import type { EmbeddingChoice } from "../core/recipe.js";
import { Endpoint, type EndpointAddress, EndpointError } from "./endpoint.js";

const BATCH = 32;
const SHORT_TEXT = "a";
/** llama.cpp and Ollama answer 500 to a text that is too long, and a content filter may say 403. */
const MAY_BE_ABOUT_THE_TEXT = [400, 403, 413, 422, 500];

class InvalidVectorError extends KbError {}

/** Why an endpoint gave one text no vector. */
export interface Refusal {
  reason: string;
}

export const PATIENCE = {
  indexing: { timeoutMs: 120_000, retries: 4 },
  /** A search itself waits for less: see `Breaker`. */
  questions: { timeoutMs: 30_000, retries: 1, concurrency: 32 },
};

export async function measureDimensions(
  address: EndpointAddress,
  choice: EmbeddingChoice,
): Promise<number> {
  const endpoint = new Endpoint({ ...address, timeoutMs: 30_000, retries: 2 });
  const [vector] = await embedAt(endpoint, choice, [SHORT_TEXT]);
  return vector?.length ?? 0;
}

export async function embedAt(
  endpoint: Endpoint,
  choice: EmbeddingChoice,
  texts: string[],
  signal?: AbortSignal,
): Promise<Float32Array[]> {
  type Reply = { data?: ({ index: number; embedding: number[] } | null)[] } | null;
  const vectors: Float32Array[] = [];
  for (let start = 0; start < texts.length; start += BATCH) {
    const input = texts.slice(start, start + BATCH);
    const reply = await endpoint.post<Reply>("embeddings", { model: choice.model, input }, signal);
    const rows = [reply?.data ?? []].flat().filter((row) => row !== null);
    if (rows.length !== input.length || !rows.every((row) => Array.isArray(row.embedding))) {
      throw new KbError("The embedding endpoint did not return one vector a text. Check its url.");
    }
    for (const { embedding } of rows.toSorted((a, b) => a.index - b.index)) {
      const length = Math.hypot(...embedding);
      vectors.push(Float32Array.from(embedding, (value) => value / length));
    }
  }
  return checked(vectors, choice);
}

/** For each text its vector, or the endpoint's refusal. Throws if the fault is not in the texts. */
export async function embedEachAt(
  endpoint: Endpoint,
  choice: EmbeddingChoice,
  texts: string[],
  signal?: AbortSignal,
): Promise<(Float32Array | Refusal)[]> {
  const attempt = (batch: string[]): Promise<Float32Array[] | Refusal> =>
    embedAt(endpoint, choice, batch, signal).catch((error) => {
      if (error instanceof EndpointError && MAY_BE_ABOUT_THE_TEXT.includes(error.status))
        return { reason: error.answer };
      if (error instanceof InvalidVectorError) return { reason: error.message };
      throw error;
    });
  const requireHealth = (): Promise<unknown> => embedAt(endpoint, choice, [SHORT_TEXT], signal);

  const whole = await attempt(texts);
  if (Array.isArray(whole)) return whole;
  await requireHealth();
  const results = (await Promise.all(texts.map((text) => attempt([text])))).flat();
  // An outage that began meanwhile is no passage's fault.
  await requireHealth();
  return results;
}

/** LanceDB would pad a short vector with zeros and say nothing. */
export function checked(
  vectors: Float32Array[],
  { model, dimensions }: EmbeddingChoice,
): Float32Array[] {
  for (const vector of vectors) {
    if (dimensions !== undefined && vector.length !== dimensions) {
      throw new KbError(
        `${model} gave a vector of ${vector.length} dimensions where ${dimensions} were expected. ` +
          "If the model has changed, set embedding.dimensions to match and run kb sync.",
      );
    }
    if (vector.length === 0 || !vector.every(Number.isFinite)) {
      throw new InvalidVectorError(`${model} gave an empty or invalid vector.`);
    }
  }
  return vectors;
}
