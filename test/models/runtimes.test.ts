import { readFileSync } from "node:fs";
import { afterAll, describe, expect, test } from "vitest";
import { SILENT } from "../../src/core/log.js";
import { Embedder } from "../../src/models/embedder.js";
import { fetchModel } from "../../src/models/hub.js";
import { InferencePool } from "../../src/models/inference.js";
import { ENGLISH_PAIR } from "../../src/models/known.js";
import { ModelProcesses } from "../../src/models/model-processes.js";
import { profileOf } from "../../src/models/profile.js";
import { findTransformers } from "../../src/models/runtime/transformers.js";
import { tempDir } from "../support/files.js";
import { project, start } from "../support/kb.js";
import { lacks } from "../support/programs.js";
import { tinyModel } from "../support/tiny-model.js";

const POOLING = "1_Pooling/config.json";
/** The ids of [CLS], "a" and [SEP]. */
const [FIRST, MIDDLE, LAST] = [101, 1037, 102];

const pool = new InferencePool("questions");
afterAll(() => pool.close());

/** The token id, or the mean of the ids, that the tiny model's vector for "a" stands for. */
async function pooledId(files, choice = {}) {
  const profile = await profileOf({ model: tempDir(files), ...choice }, undefined, SILENT);
  const embedder = await Embedder.open(profile, { pool, purpose: "questions", log: SILENT });
  const [id, constant] = (await embedder.queries(["a"]))[0]!;
  return (100 * id!) / constant!;
}

describe("pooling", () => {
  const tiny = tinyModel();

  test.each([
    [
      { pooling_mode_mean_tokens: true, pooling_mode_cls_token: false },
      (FIRST + MIDDLE + LAST) / 3,
    ],
    [{ pooling_mode_cls_token: true }, FIRST],
    [{ pooling_mode_lasttoken: true }, LAST],
    [{ pooling_mode: "lasttoken" }, LAST],
  ])("follows the model's own %o", async (settings, id) => {
    expect(await pooledId({ ...tiny, [POOLING]: JSON.stringify(settings) })).toBeCloseTo(id);
  });

  const modules = JSON.stringify([{ type: "sentence_transformers.models.Dense" }]);
  test.each([
    [{ [POOLING]: '{"pooling_mode_max_tokens": true}' }, /needs the pooling max_tokens/],
    [{ [POOLING]: "{}" }, /does not say how.*Set embedding.pooling/],
    [{ "modules.json": modules }, /further layer.*Dense/],
  ])("is never guessed for %o", async (files, error) => {
    await expect(pooledId({ ...tiny, ...files })).rejects.toThrow(error);
  });

  test("is not applied to a model that gives scores", async () => {
    await expect(pooledId(tinyModel({ output: "logits" }))).rejects.toThrow(/scores, not vectors/);
  });

  test("can be given in kb.yaml", async () => {
    expect(await pooledId({ ...tiny, [POOLING]: "{}" }, { pooling: "last" })).toBeCloseTo(LAST);
  });
});

test("without Transformers.js, a newer model fails with the command that installs it", async () => {
  const embedding = { model: tempDir(tinyModel({ irVersion: 10 })) };
  const { dir } = project({ "a.md": "Some text." }, { embedding });
  const { code, stdout } = await start(["sync"], { cwd: dir, env: { NODE_PATH: "" } }).ended;
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /\(Unsupported model IR version: 10.*npm install @huggingface\/transformers@4/s,
  );
});

// Otherwise npm settles the conflict by installing version 4, which fails where there is only a registry.
test("the peer dependency admits the version of Transformers.js that LanceDB brings", () => {
  const read = (path: string) => JSON.parse(readFileSync(path, "utf8"));
  const name = "@huggingface/transformers";
  const brought = read("node_modules/@lancedb/lancedb/package.json").optionalDependencies[name];
  expect(read("package.json").peerDependencies[name].split(" || ")).toContain(brought);
});

describe.skipIf(lacks("Transformers.js", findTransformers()))(
  "with Transformers.js on NODE_PATH",
  () => {
    test("a newer model with a data file runs", async () => {
      expect(await pooledId(tinyModel({ irVersion: 10 }), { pooling: "cls" })).toBeCloseTo(FIRST);
    });

    test("both runtimes give the same vectors for the default model", async () => {
      const texts = [
        "How do I roll back a release?",
        "ERR_CONN_42 à Zürich",
        "Long text. ".repeat(200),
      ];
      const model = await fetchModel(ENGLISH_PAIR.embedder, SILENT);
      const vectorsOn = async (runtime) => {
        const processes = new ModelProcesses(runtime, 1, false);
        const reply = await processes.send({
          kind: "embed",
          model,
          texts,
          maxTokens: 256,
          pooling: "mean",
        });
        processes.close();
        if (reply.fault) throw new Error(reply.error);
        return reply.results as Float32Array[];
      };
      const [ours, theirs] = await Promise.all(["built-in", "transformers.js"].map(vectorsOn));
      const cosines = ours!.map((vector, n) =>
        vector.reduce((sum, x, at) => sum + x * theirs![n]![at]!, 0),
      );
      expect(cosines).toHaveLength(texts.length);
      expect(Math.min(...cosines)).toBeGreaterThan(0.999);
    });
  },
);
