import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { loadConfig } from "../../src/config/config.js";
import { WorkQueue } from "../../src/store/queue.js";
import { FORMAT_VERSION } from "../../src/store/state.js";
import { Store } from "../../src/store/store.js";
import { tempDir, writeFiles } from "../support/files.js";
import { documents, eventually, kb, open, ROOT, start } from "../support/kb.js";

function releasedStore(format = 1) {
  const dir = tempDir();
  cpSync(join(ROOT, `test/fixtures/format-${format}`), dir, { recursive: true });
  return { dir, config: join(dir, "kb.yaml") };
}

async function stateOf({ config }) {
  return new Store(await loadConfig({ config })).state();
}

async function expectWhole(base, held: string[] = []) {
  const seen = async (as) =>
    documents(await base.search({ query: "holiday salaries outage", as, limit: 20 }));
  expect(new Set(await seen("ada@example.com"))).toEqual(
    new Set(["docs:leave.md", "docs:hr/salaries.md", ...held]),
  );
  expect(new Set(await seen("bob@example.com"))).toEqual(
    new Set(["docs:leave.md", "tracker:outage"]),
  );
  // No word of it is in the page, so only the stored vector can find it.
  expect(await base.search({ query: "vacation entitlement", limit: 1 })).toMatchObject({
    passages: [{ text: expect.stringContaining("27 days") }],
  });
  const { text } = await base.read({ document: "docs:leave.md" });
  expect(text).toContain("`leave-planner`");
  expect(text).not.toContain("not announced");
}

test.each([
  [1, []],
  [2, ["docs:shares.md"]],
])(
  "a store of format %i opens whole with its source gone, and after a sync",
  async (format, held) => {
    const place = releasedStore(format);
    const base = await open(place);
    rmSync(join(place.dir, "docs"), { recursive: true });
    await expectWhole(base, held);
    expect((await kb(place, "status")).stdout).toMatch(/queued/i);
    expect((await stateOf(place)).migratedFrom).toBe(format);

    const { sources } = await base.sync();
    expect(sources.map(({ error, embedded }) => [Boolean(error), embedded])).toEqual([
      [true, 0],
      [false, 0],
    ]);
    const { manifest, migratedFrom } = await stateOf(place);
    expect([manifest!.format, manifest!.next, migratedFrom]).toEqual([
      FORMAT_VERSION,
      undefined,
      undefined,
    ]);
    await expectWhole(base, held);
    const tasks = await new WorkQueue(join(place.dir, "store")).tasks();
    expect(tasks.map(({ id }) => id)).toContain("leave.md");
    expect((await kb(place, "gaps")).stdout).toContain("Who waters the plants?");
  },
);

test("an upgrade that is killed leaves a store that answers, and the next sync ends it", async () => {
  const place = releasedStore();
  const base = await open(place);
  const hasBegun = [
    async () => readdirSync(join(place.dir, "store")).includes("writer.lock"),
    async () => (await stateOf(place)).manifest!.active.table !== old || isBuilding(),
  ];
  const isBuilding = async () => (await stateOf(place)).manifest!.next !== undefined;
  const old = (await stateOf(place)).manifest!.active.table;
  for (const isTime of hasBegun) {
    const sync = start(["sync"], { cwd: place.dir });
    await eventually(isTime).toBe(true);
    await sleep(20);
    await sync.stop("SIGKILL");
    await expectWhole(base);
  }
  const { sources } = await base.sync();
  expect(sources.flatMap(({ error, embedded }) => error ?? embedded)).toEqual([0, 0]);
  await expectWhole(base);
  expect(readdirSync(join(place.dir, "store/queue"))).toEqual([]);
});

test("what a store of format 2 held or looked out for stays restricted", async () => {
  const place = releasedStore(2);
  const text = "The Lyon office will close in the spring, and its staff will be offered places.";
  writeFiles(place.dir, { "docs/news.md": text });
  const base = await open(place);
  expect((await base.sync()).sources[0]!.moved).toBe(2);
  const { documents } = await base.listDocuments({ sources: ["docs"] });
  expect(documents.map(({ document }) => document)).toEqual(["docs:leave.md"]);
});
