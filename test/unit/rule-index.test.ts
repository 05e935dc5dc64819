import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { IndexTable } from "../../src/store/index-table.js";
import { columnsOf } from "../../src/store/migrations/from-format-1.js";
import { ruleHash } from "../../src/store/rows.js";
import { Scope } from "../../src/store/scope.js";
import { Snapshot } from "../../src/store/snapshot.js";
import { Store } from "../../src/store/store.js";
import { ROWS_FOR_RULE_INDEX } from "../../src/store/upkeep.js";
import { skippedDocument } from "../../src/sync/indexed-document.js";
import { tempDir } from "../support/files.js";

const GROUPS = ["group:a", "group:b", "group:c"];
const PASSAGES = 199;
const recipe: any = { id: "test", embedding: { dimensions: 8 } };

const ruleOf = (group) => ({ source: "docs", access: [[group]], inherited: false });
const entryOf = (page, group): any => ({ id: `${page}`, rule: ruleOf(group) });

function documentOf(page, group) {
  const entry = entryOf(page, group);
  const passages = Array.from({ length: PASSAGES }, (_, n): any => ({
    hash: `${page} ${n}`,
    text: "Text.",
    terms: n === 0 ? "first" : "later",
    readable: true,
  }));
  return { ...skippedDocument(entry, ""), entry, terms: "page", passages };
}

async function emptyIndex() {
  const store = new Store({ store: tempDir(), storageOptions: {} });
  const index = await IndexTable.create(store, recipe);
  return { index, latest: async () => (await store.openTable(index.name))! };
}

test("a large store indexes its rules, and the index follows every change", async () => {
  const { index, latest } = await emptyIndex();
  const pages = ROWS_FOR_RULE_INDEX / (PASSAGES + 1);
  const readers = new Map(Array.from({ length: pages }, (_, page) => [page, GROUPS[page % 3]]));
  await index.replace([...readers].map(([page, group]) => documentOf(page, group)));
  await index.tidy("finished");
  expect(await (await latest()).indexStats("rule_idx")).toMatchObject({ numUnindexedRows: 0 });

  const step = fc.tuple(
    fc.constantFrom("relabel", "replace", "remove", "embed", "tidy"),
    fc.nat(pages - 1),
    fc.constantFrom(...GROUPS),
  );
  for (const [change, page, group] of fc.sample(step, { seed: 4, numRuns: 30 })) {
    if (change === "relabel" && readers.has(page)) {
      await index.relabel(new Map([[`docs:${page}`, entryOf(page, group)]]));
      readers.set(page, group);
    } else if (change === "replace") {
      await index.replace([documentOf(page, group)]);
      readers.set(page, group);
    } else if (change === "remove") {
      await index.remove([`docs:${page}`]);
      readers.delete(page);
    } else if (change === "embed") {
      const pending = await index.pending(100);
      await index.setVectors(new Map(pending.map(({ key }) => [key, new Float32Array(8).fill(1)])));
    } else await index.tidy("finished");

    const snapshot = new Snapshot(await latest(), 0, recipe);
    for (const reader of GROUPS) {
      const scope = await snapshot.scope(({ access }) => access[0]![0] === reader);
      const own = [...readers].flatMap(([id, one]) => (one === reader ? `docs:${id}` : [])).sort();
      expect([...(await scope.matchDocuments(["page"], pages)).keys()].sort()).toEqual(own);
      expect(await scope.matchPassages(["first"], pages)).toHaveLength(own.length);
      expect(await scope.countPassages()).toBe(own.length * PASSAGES);
    }
  }
});

test.each([
  ["filling", 1, false],
  ["filling", 25, true],
  ["idle", 25, false],
  ["finished", 1, true],
] as const)(
  "upkeep while %s, of %i long pages, stops the models: %s",
  async (when, pages, stops) => {
    const { index, latest } = await emptyIndex();
    await index.replace(Array.from({ length: pages }, (_, page) => documentOf(page, "group:a")));
    const makeRoom = vi.fn((work) => work());
    await index.tidy(when, makeRoom);
    expect(makeRoom).toHaveBeenCalledTimes(stops ? 1 : 0);
    expect(await (await latest()).indexStats("terms_idx")).toMatchObject({ numUnindexedRows: 0 });
  },
);

test("a forbidden row that a filter lets through is not given out", async () => {
  const { index, latest } = await emptyIndex();
  await index.replace([documentOf(0, "group:a"), documentOf(1, "group:b")]);
  const groups: any = [{ hash: ruleHash(ruleOf("group:a") as any) }];
  const scope = new Scope({
    ...{
      table: await latest(),
      summary: { rows: 400, columns: columnsOf(["summary", "links"]) } as any,
      groups,
      access: "true",
    },
    recipe: index.recipe,
    permits: () => false,
    cached: (_, compute) => compute(),
  });

  const ids = (await scope.matchPassages(["first"], 10)).map(({ id }) => id);
  expect(ids).toHaveLength(2);
  expect(await scope.vectors(ids)).toMatchObject([{ document: "docs:0" }]);
  expect(await scope.passages(ids)).toMatchObject([{ passage: { document: "docs:0" } }]);
  expect(await scope.catalogue()).toMatchObject([{ document: "docs:0" }]);
  expect(await scope.document("docs:1")).toBeUndefined();
  expect(await scope.passagesOf("docs:1")).toEqual([]);
});
