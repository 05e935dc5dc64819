import { hash } from "node:crypto";
import { afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { KbError } from "../../src/core/errors.js";
import { AnswerWriter } from "../../src/models/answer-writer.js";
import { Breaker } from "../../src/models/breaker.js";
import { writeFiles } from "../support/files.js";
import { HANDBOOK } from "../support/handbook.js";
import { atEnd, documents, open, project } from "../support/kb.js";
import { listen } from "../support/loopback.js";

const DIMENSIONS = 256;
const KEY = "the-azure-key";
const TOO_LONG = "This model's maximum context length is 8192 tokens.";
const failure = (status: number, message: string) =>
  Response.json({ error: { message } }, { status });

describe("an endpoint in the manner of Azure OpenAI", () => {
  let interfere: (input: string[]) => Response | undefined;
  let calls = 0;
  let address: string;
  let place;
  let base;
  const embedding = (version = "2024-10-21") => ({
    url: `${address}?api-version=${version}`,
    model: "m",
    apiKey: KEY,
  });
  const sync = async (one = base) => (await one.sync()).sources[0];

  beforeAll(async () => {
    const endpoint = await listen(async (request) => {
      const { pathname, searchParams } = new URL(request.url);
      const key = request.headers.get("api-key");
      if (!searchParams.has("api-version")) return failure(404, "Resource not found");
      if (key !== KEY) return failure(401, `Incorrect API key provided: ${key}`);
      if (pathname === "/openai/deployments/d/chat/completions") {
        return Response.json({ choices: [{ message: { content: "Green [1]." } }] });
      }
      if (pathname !== "/openai/deployments/d/embeddings") return failure(404, "No such path");
      const { input } = await request.json();
      calls++;
      const data = input.map((text, index) => ({ index, embedding: wordCounts(text) }));
      return interfere?.(input) ?? Response.json({ data });
    });
    atEnd(endpoint.close);
    address = `${endpoint.url}/openai/deployments/d`;
    place = project(
      { ...HANDBOOK, "zoo.md": "# Zoo\n\nZebras graze here." },
      { rerank: false, embedding: embedding() },
    );
    base = await open(place);
  });

  test("one refused passage is named, holds up no other, and is offered again", async () => {
    interfere = (input) => (input.join().includes("Zebras") ? failure(400, TOO_LONG) : undefined);
    const first = await sync();
    expect([first.error, first.embedded > 5]).toEqual([undefined, true]);
    expect(first.warnings).toEqual([{ id: "zoo.md", reason: expect.stringContaining(TOO_LONG) }]);
    expect(first.warnings[0].reason).toMatch(/passage on lines? \d/);
    const found = await base.search({ query: "zebras" });
    expect([documents(found)[0], found.notes]).toEqual(["docs:zoo.md", []]);

    interfere = () => undefined;
    expect(await sync()).toMatchObject({ embedded: 1, warnings: [] });
  });

  test("an endpoint that refuses everything fails the sync with its reason, and no passage is blamed", async () => {
    writeFiles(place.docs, { "new.md": "Okapis browse here." });
    interfere = () => failure(400, "The deployment is not an embedding model.");
    expect(await sync()).toMatchObject({
      error: expect.stringContaining("400: The deployment is not"),
      warnings: [],
    });
    interfere = () => undefined;
    expect(await sync()).toMatchObject({ embedded: 1 });
  });

  test("a passage whose vector is not numbers is named in the same way", async () => {
    writeFiles(place.docs, { "odd.md": "Quaggas roam here." });
    const data = [{ index: 0, embedding: Array(DIMENSIONS).fill(null) }];
    interfere = (input) => (input.join().includes("Quaggas") ? Response.json({ data }) : undefined);
    const { error, warnings } = await sync();
    expect([error, warnings]).toEqual([
      undefined,
      [{ id: "odd.md", reason: expect.stringContaining("invalid vector") }],
    ]);
    interfere = () => undefined;
    expect(await sync()).toMatchObject({ embedded: 1 });
  });

  test("a new api-version embeds nothing again", async () => {
    place.configure({ embedding: embedding("2025-04-01") });
    calls = 0;
    expect((await sync(await open(place))).error).toBeUndefined();
    expect(calls).toBe(0);
  });

  test("answers are written there, and an error gives the reason without the key", async () => {
    const write = (apiKey: string) =>
      new AnswerWriter({ ...embedding(), apiKey, timeoutSeconds: 30 }).write("?", []);
    expect(await write(KEY)).toBe("Green [1].");
    await expect(write("a-wrong-key")).rejects.toThrow(
      "answered 401: Incorrect API key provided: ….",
    );
  });

  test("after failures, searches go by keyword with a note and leave the endpoint alone", async () => {
    interfere = () => failure(404, "The deployment is gone.");
    // The pause would otherwise depend on how long these searches take.
    vi.useFakeTimers({ toFake: ["Date"] });
    calls = 0;
    for (let count = 0; count < 4; count++) {
      const found = await base.search({ query: "zebras" });
      expect([documents(found)[0], found.notes.join()]).toEqual([
        "docs:zoo.md",
        expect.stringContaining("by keyword"),
      ]);
    }
    expect(calls).toBe(2);

    interfere = () => undefined;
    vi.setSystemTime(Date.now() + 60_000);
    await base.search({ query: "zebras" });
    await expect
      .poll(async () => (await base.search({ query: "zebras" })).notes, { timeout: 30_000 })
      .toEqual([]);
  });
});

afterEach(() => vi.useRealTimers());

test("a hanging endpoint is waited for twice, and then not at all", async () => {
  const breaker = new Breaker("the endpoint", (error) => error instanceof KbError);
  const hang = vi.fn(() => new Promise(() => {}));
  await expect(breaker.call(hang, 5)).rejects.toThrow("did not answer in 5 ms");
  await expect(breaker.call(hang, 5)).rejects.toThrow("did not answer in 5 ms");
  await expect(breaker.call(hang, 5)).rejects.toThrow(/paused after failures.*did not answer/);
  expect(hang).toHaveBeenCalledTimes(2);
});

/** Texts that share words get similar vectors. */
function wordCounts(text: string) {
  const counts = Array(DIMENSIONS).fill(0);
  for (const word of text.toLowerCase().match(/\p{L}+/gu) ?? [])
    counts[hash("md5", word, "buffer")[0]!]++;
  return counts;
}
