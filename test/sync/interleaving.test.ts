import { join } from "node:path";
import { expect, test } from "vitest";
import { openKnowledgeBase } from "../../src/index.js";
import { WorkQueue } from "../../src/store/queue.js";
import { tempDir } from "../support/files.js";
import { atEnd, eventually } from "../support/kb.js";

const RESTRICTED = [["group:hr"]];

/** A source of one page, whose listings and fetches can be held after they have looked at it. */
async function heldSource() {
  const page = { id: "pay", version: "1", access: RESTRICTED as any, markdown: "Pay is 100." };
  const held = { list: undefined as any, fetch: undefined as any };
  const pause = async (call) => {
    const gate = held[call];
    held[call] = undefined;
    gate?.reached();
    await gate?.released;
  };
  const connector = {
    async *list() {
      const seen = { ...page };
      await pause("list");
      yield seen;
    },
    async fetch() {
      const seen = { ...page, title: "Pay", url: "https://wiki.example/pay" };
      await pause("fetch");
      return { ...seen, anchors: [], tags: [], updatedAt: "2026-01-01T00:00:00Z" };
    },
  };
  const baseDir = tempDir();
  const config = { rerank: false, sources: { wiki: { type: "held" } } };
  const base = await openKnowledgeBase({ config, baseDir, connectors: { held: connector } });
  atEnd(() => base.close());
  await base.sync();
  const queue = new WorkQueue(join(baseDir, ".kb"));
  const hold = (call) => {
    const gate: any = {};
    gate.released = new Promise((resolve) => (gate.release = resolve));
    gate.isReached = new Promise((resolve) => (gate.reached = resolve));
    held[call] = gate;
    return gate;
  };
  const isPublic = async () => (await base.listDocuments()).total > 0;
  const isServed = () => eventually(async () => (await queue.tasks()).length).toBe(0);
  return { page, base, queue, hold, isPublic, isServed };
}

test("however listings and hints interleave, the later reading of a rule holds", async () => {
  const { page, base, queue, hold, isPublic, isServed } = await heldSource();
  const edit = (changes) => Object.assign(page, changes);

  for (const [during, after] of [
    [{ access: [] }, { access: RESTRICTED }],
    [
      { access: [], version: "2" },
      { access: RESTRICTED, version: "1" },
    ],
    [{ access: RESTRICTED }, { access: [] }],
  ]) {
    edit(during);
    const listing = hold("list");
    const sync = base.sync();
    await listing.isReached;
    edit(after);
    await queue.add("wiki", ["pay"]);
    await isServed();
    listing.release();
    await sync;
    expect(await isPublic()).toBe(after.access.length === 0);
  }

  // A slow hint saw it open, and a listing that began later finds nothing to change.
  edit({ access: RESTRICTED });
  await base.sync();
  edit({ access: [] });
  await queue.add("wiki", ["pay"]);
  await eventually(async () => (await queue.due()).length).toBe(1);
  const fetching = hold("fetch");
  const sync = base.sync({ sources: [] });
  await fetching.isReached;
  edit({ access: RESTRICTED });
  await queue.add("wiki", "everything");
  await eventually(async () => (await queue.tasks()).some(({ id }) => id === null)).toBe(false);
  fetching.release();
  await sync;
  expect(await isPublic()).toBe(false);
});

test("a looser rule that came with an edit does not open the old text", async () => {
  const { page, base, hold, isPublic } = await heldSource();
  Object.assign(page, { access: [], version: "2", markdown: "Pay is not told." });
  const fetching = hold("fetch");
  const sync = base.sync();
  await fetching.isReached;
  expect(await isPublic()).toBe(false);
  fetching.release();
  await sync;
  expect((await base.read({ document: "wiki:pay" })).text).toBe("Pay is not told.");
});

test("a restricted ancestor's title is shown and found only by those who may read it", async () => {
  const common = { version: "1", url: "https://wiki.example", anchors: [], tags: [] };
  const pages: any[] = [
    { id: "plan", title: "Halibut takeover", access: [], path: [] },
    { id: "menu", title: "Menu", access: [], ancestors: ["plan"], path: ["Halibut takeover"] },
  ].map((page) => ({ ...common, ...page, markdown: "Soup.", updatedAt: "2026-01-01" }));
  const connector = {
    async *list() {
      yield* pages;
    },
    fetch: async (id) => pages.find((page) => page.id === id),
  };
  const config = { rerank: false, sources: { wiki: { type: "own" } } };
  const options = { config, baseDir: tempDir(), connectors: { own: connector } };
  const base = await openKnowledgeBase(options);
  atEnd(() => base.close());
  await base.sync();
  pages[0].access = RESTRICTED;
  await base.sync();

  const seenBy = async (as?) =>
    JSON.stringify([
      await base.search({ query: "menu soup", as }),
      await base.read({ document: "wiki:menu", as }),
      await base.listDocuments({ as }),
    ]);
  expect(await seenBy()).not.toContain("Halibut");
  const as = { groups: ["hr"] };
  expect((await base.read({ document: "wiki:menu", as })).path).toEqual(["Halibut takeover"]);
});
