import { expect, test } from "vitest";
import { lance } from "../../src/store/lance.js";
import { tableSchema, toArrow } from "../../src/store/rows.js";
import { upkeep } from "../../src/store/upkeep.js";
import { tempDir } from "../support/files.js";

test("many rounds of edits leave few fragments and few segments of the vector index", async () => {
  const schema = tableSchema(32);
  const table = await (await lance.connect(tempDir())).createEmptyTable("index", schema);
  await table.createIndex("terms", { config: lance.Index.fts() });
  let made = 0;
  const row = () => {
    const n = ++made;
    const vector = Float32Array.from({ length: 32 }, (_, at) => Math.sin(n * (at + 1)));
    return { key: `${n}`, kind: "passage", vector_state: "done", terms: `t${n}`, vector } as const;
  };
  for (const count of [2000, ...Array(20).fill(1)]) {
    await table.add(toArrow(Array.from({ length: count }, row), schema.fields));
    await upkeep(table, "finished");
  }
  expect((await table.indexStats("vector_idx"))!.numIndices).toBeLessThan(9);
  expect((await table.stats()).fragmentStats.numFragments).toBeLessThan(10);

  await upkeep(table, "finished");
  const version = await table.version();
  await upkeep(table, "finished");
  expect([await table.version(), await table.countRows()]).toEqual([version, 2020]);
});
