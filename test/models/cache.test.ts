import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
} from "node:fs";
import { join } from "node:path";
import { afterAll, beforeEach, describe, expect, test, vi } from "vitest";
import { SILENT } from "../../src/core/log.js";
import { PINNED } from "../../src/models/cache/pinned.js";
import { onnxFile } from "../../src/models/converter/convert.js";
import { Embedder } from "../../src/models/embedder.js";
import { fetchModel, findModel, modelCache } from "../../src/models/hub.js";
import { InferencePool } from "../../src/models/inference.js";
import { ENGLISH_PAIR, MULTILINGUAL_PAIR } from "../../src/models/known.js";
import { profileOf } from "../../src/models/profile.js";
import { FakeHub } from "../fakes/hub.js";
import { tempDir, writeFiles } from "../support/files.js";
import { start } from "../support/kb.js";
import { defaultFile, tinyModel } from "../support/tiny-model.js";

const TINY = "acme/tiny";
const PAGE = "<html>Please sign in to the guest network.</html>";
const WEIGHTS = "onnx/model_quantized.onnx";
const DATA = "onnx/model.onnx_data";
const DEFAULT_FILES = Object.fromEntries(
  ["config.json", "tokenizer.json", "tokenizer_config.json", WEIGHTS].map((name) => [
    name,
    defaultFile(name),
  ]),
);
const RERANKER_FOLDER = findModel(ENGLISH_PAIR.reranker)!.folder;
const REAL_CACHE = modelCache();
const tiny = tinyModel();

const hub = await FakeHub.start();
afterAll(hub.close);
let cache: string;

function useEmptyCache() {
  cache = tempDir();
  vi.stubEnv("KB_MODEL_DIR", cache);
}

beforeEach(() => {
  useEmptyCache();
  vi.stubEnv("HF_ENDPOINT", hub.url);
  vi.stubEnv("HF_TOKEN", "");
  hub.interfere = () => undefined;
  hub.requests.length = 0;
  hub.publish(tiny);
});

describe("downloading", () => {
  test("a model comes with its data file, once, and with the token", async () => {
    vi.stubEnv("HF_TOKEN", "a-mirror-token");
    const { folder } = await fetchModel(TINY, SILENT);
    expect(statSync(join(folder, DATA)).size).toBe(tiny[DATA].length);
    expect(new Set(hub.requests.map(({ authorization }) => authorization))).toEqual(
      new Set(["Bearer a-mirror-token"]),
    );
    hub.requests.length = 0;
    await fetchModel(TINY, SILENT);
    expect(hub.requests).toEqual([]);
  });

  const flipped = tiny[DATA].map((byte, at) => (at === 1000 ? byte ^ 1 : byte));
  test.each([
    [
      "a web page",
      () => new Response(PAGE, { headers: { "content-type": "text/html" } }),
      /web page/,
    ],
    ["a web page that is not labelled as one", () => new Response(PAGE), /wrong size or hash/],
    ["a file cut short", () => new Response(tiny[DATA].slice(0, 1000)), /wrong size or hash/],
    ["a file with one wrong bit", () => new Response(flipped), /wrong size or hash/],
    ["a refusal", () => new Response("", { status: 401 }), /answered 401.*HF_TOKEN/],
  ])("%s is never cached, and the next try succeeds", async (_, response, reason) => {
    hub.interfere = (path) => (path.endsWith(DATA) ? response() : undefined);
    await expect(fetchModel(TINY, SILENT)).rejects.toThrow(reason);
    expect(readdirSync(join(cache, TINY, "onnx"))).toEqual(["model.onnx"]);
    hub.interfere = () => undefined;
    await fetchModel(TINY, SILENT);
    expect(existsSync(join(cache, TINY, DATA))).toBe(true);
  });

  const tooMany = (seconds = 0) =>
    new Response("", { status: 429, headers: { "retry-after": `${seconds}` } });

  test("each request that the hub throttles is made again", async () => {
    const seen = new Set<string>();
    hub.interfere = (path) => {
      if (seen.has(path)) return undefined;
      seen.add(path);
      return tooMany();
    };
    const { folder } = await fetchModel(TINY, SILENT);
    expect(statSync(join(folder, DATA)).size).toBe(tiny[DATA].length);
    expect(hub.requests).toHaveLength(2 * seen.size);
  });

  test.each([
    [0, 5],
    [86_400, 1],
  ])("a hub that always says to wait %d s gets %d tries", async (seconds, tries) => {
    hub.interfere = () => tooMany(seconds);
    await expect(fetchModel(TINY, SILENT)).rejects.toThrow(/answered 429.*HF_TOKEN/);
    expect(hub.requests).toHaveLength(tries);
  });

  test.each([MULTILINGUAL_PAIR.embedder, MULTILINGUAL_PAIR.reranker])(
    "%s comes as the tested safetensors, though the hub offers ONNX",
    async (name) => {
      const files = Object.fromEntries(
        PINNED.get(name)!.files.map(({ path }) => [path, join(REAL_CACHE, name, path)]),
      );
      hub.interfere = (path) => {
        const file = files[path.replace(/.*\/resolve\/\w+\//, "")];
        return file ? new Response(readFileSync(file)) : undefined;
      };
      hub.publish({ ...tiny, [WEIGHTS]: tinyModel({ irVersion: 10 })["onnx/model.onnx"] });
      expect((await fetchModel(name, SILENT)).weights).toBe(join(cache, name, "model.safetensors"));
      expect(hub.requests.filter(({ path }) => path.includes("onnx"))).toEqual([]);
    },
  );

  test("a default model is asked for at its pinned commit, and no other bytes are taken", async () => {
    hub.publish({ ...DEFAULT_FILES, [WEIGHTS]: tiny["onnx/model.onnx"] });
    await expect(fetchModel(ENGLISH_PAIR.embedder, SILENT)).rejects.toThrow(
      /model_quantized.onnx arrived with the wrong/,
    );
    expect(hub.requests[0]!.path).toMatch(/resolve\/[0-9a-f]{40}\/config.json/);
  });

  test("kb models pull fills a cache that then works with no hub", async () => {
    const env = { KB_MODEL_DIR: cache, HF_ENDPOINT: hub.url };
    const { code, stdout } = await start(["models", "pull", TINY], { env }).ended;
    expect([code, stdout]).toEqual([0, expect.stringContaining(`${TINY}: ready`)]);
    const original = cache;
    useEmptyCache();
    cpSync(original, cache, { recursive: true });
    hub.requests.length = 0;
    expect((await fetchModel(TINY, SILENT)).folder).toBe(join(cache, TINY));
    expect(hub.requests).toEqual([]);
  });
});

describe("a cache that version 0.1 filled", () => {
  test("opens with no download", async () => {
    writeFiles(join(cache, ENGLISH_PAIR.embedder), DEFAULT_FILES);
    writeFiles(join(cache, TINY), tiny);
    await fetchModel(ENGLISH_PAIR.embedder, SILENT);
    await fetchModel(TINY, SILENT);
    expect(hub.requests).toEqual([]);
  });

  test.each([
    [ENGLISH_PAIR.embedder, DEFAULT_FILES],
    [TINY, tiny],
  ])("is mended if it holds a proxy's pages for %s", async (name, files) => {
    hub.publish(files);
    const everyName = [...Object.keys(files), "sentence_bert_config.json", WEIGHTS];
    writeFiles(join(cache, name), Object.fromEntries(everyName.map((file) => [file, PAGE])));
    const { weights } = await fetchModel(name, SILENT);
    expect(readFileSync(weights).equals(files[WEIGHTS] ?? files["onnx/model.onnx"])).toBe(true);
    expect(existsSync(join(cache, name, "sentence_bert_config.json"))).toBe(false);
  });

  test("has a conversion that is cut short made again", async () => {
    const folder = join(cache, ENGLISH_PAIR.reranker);
    cpSync(RERANKER_FOLDER, folder, { recursive: true });
    const converted = join(folder, "converted-v2.onnx");
    const whole = readFileSync(converted);
    rmSync(`${converted}.sha256`, { force: true });
    truncateSync(converted, whole.length >> 1);
    expect(await onnxFile(await fetchModel(ENGLISH_PAIR.reranker, SILENT))).toBe(converted);
    expect(readFileSync(converted).equals(whole)).toBe(true);
    expect(hub.requests).toEqual([]);
  });
});

test("a conversion whose data file is damaged is made again", async () => {
  cpSync(RERANKER_FOLDER, join(cache, ENGLISH_PAIR.reranker), { recursive: true });
  const model = await fetchModel(ENGLISH_PAIR.reranker, SILENT);
  const data = `${await onnxFile(model)}_data`;
  const whole = readFileSync(data);
  truncateSync(data, whole.length >> 1);
  await onnxFile(model);
  expect(readFileSync(data).equals(whole)).toBe(true);
});

test("one damaged file is fetched again, from the commit that the others came from", async () => {
  const { hash } = await fetchModel(TINY, SILENT);
  hub.publish(tinyModel({ constant: 7 }));
  truncateSync(join(cache, TINY, DATA), 1000);
  hub.requests.length = 0;
  expect((await fetchModel(TINY, SILENT)).hash).toBe(hash);
  expect(hub.requests).toHaveLength(1);
});

describe("a replica", () => {
  const pool = new InferencePool("questions");
  afterAll(() => pool.close());
  const options = { pool, purpose: "questions", log: SILENT } as const;
  const vectorWith = async (profile) => (await Embedder.open(profile, options)).queries(["a"]);

  /** The writer's profile and vector. Then the hub moves on, and another machine starts. */
  async function afterTheHubMovesOn() {
    const profile = await profileOf({ model: TINY }, undefined, SILENT);
    const vector = await vectorWith(profile);
    hub.publish(tinyModel({ constant: 7 }));
    useEmptyCache();
    return { profile, vector };
  }

  test("embeds with its writer's weights after the hub has moved on", async () => {
    const { profile, vector } = await afterTheHubMovesOn();
    expect(await vectorWith(profile)).toEqual(vector);
  });

  test("refuses other weights, unless the recipe is from version 0.1 and names none", async () => {
    const { profile, vector } = await afterTheHubMovesOn();
    const unreachable = { ...profile, revision: undefined };
    await expect(vectorWith(unreachable)).rejects.toThrow(/not those that made the index/);
    expect(await vectorWith({ ...unreachable, weights: undefined })).not.toEqual(vector);
  });
});
