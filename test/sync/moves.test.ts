import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { WorkQueue } from "../../src/store/queue.js";
import { writeFiles } from "../support/files.js";
import { manyPages } from "../support/handbook.js";
import { eventually, kb, open, openSynced, project, start } from "../support/kb.js";

const SALARIES = `# Salaries

Salaries are reviewed each April by the board. Engineers start in band four, and move up one band
after two good reviews in a row. Bonuses are paid with the December salary.
`;
const FILES = {
  "lunch.md": "# Lunch\n\nLunch is at noon.\n",
  "hr/salaries.md": SALARIES,
  "hr/README.md": "# People team\n\nGrievances go to the head of people.\n",
};

function restricted(files = FILES) {
  const sources = (folders) => ({
    docs: { type: "markdown", path: "docs", readers: "everyone", folders },
  });
  const settings = { rerank: false, users: { ada: { groups: ["hr"] } } };
  const place = project(files, { ...settings, sources: sources({ hr: ["group:hr"] }) });
  const move = (from, to) => renameSync(join(place.docs, from), join(place.docs, to));
  return {
    ...place,
    move,
    setFolders: (folders) => place.configure({ sources: sources(folders) }),
  };
}

async function seenBy(base, as?) {
  const { documents } = await base.listDocuments({ as, limit: 200 });
  return documents.map(({ document }) => document.slice("docs:".length)).sort();
}

test("a renamed folder keeps its rule, loudly, until kb.yaml names it", async () => {
  const place = restricted();
  const base = await openSynced(place);
  place.move("hr", "people");
  writeFiles(place.docs, { "people/README.md": "Rewritten from the first word to the last." });
  const { code, stdout } = await kb(place, "sync");
  expect([code, stdout]).toEqual([1, expect.stringMatching(/2 pages have left.*--allow-moves/)]);
  expect(stdout).toContain("moved from hr/salaries.md");
  expect(await seenBy(base)).toEqual(["lunch.md"]);
  expect(await seenBy(base, "ada")).toContain("people/salaries.md");

  for (const options of [{}, { full: true }, { rebuild: true }]) {
    expect((await base.sync(options)).sources[0]).toMatchObject({ moved: 2 });
    expect(await seenBy(base)).toEqual(["lunch.md"]);
  }
  place.setFolders({ people: ["group:hr", "user:bob"] });
  const changed = await openSynced(place);
  expect(await seenBy(changed, "bob")).toHaveLength(3);
  expect(await seenBy(changed)).toEqual(["lunch.md"]);
});

test("a page that is moved out, renamed and edited over two syncs waits for --allow-moves", async () => {
  const place = restricted();
  const base = await openSynced(place);
  rmSync(join(place.docs, "hr/salaries.md"));
  writeFiles(place.docs, { "parking.md": "# Parking\n\nThe car park opens at six." });
  expect((await base.sync()).sources[0]!.error).toBeUndefined();
  writeFiles(place.docs, { "pay.md": SALARIES.replace("April", "May") });
  expect((await base.sync()).sources[0]).toMatchObject({ moved: 1 });
  expect(await seenBy(base)).toEqual(["lunch.md", "parking.md"]);

  place.move("pay.md", "pay-2.md");
  await base.sync();
  expect(await seenBy(base)).toEqual(["lunch.md", "parking.md"]);
  expect((await base.sync({ allowMoves: true })).sources[0]!.error).toBeUndefined();
  expect(await seenBy(base)).toEqual(["lunch.md", "parking.md", "pay-2.md"]);
});

test("a hint that names only a moved page's new place does not publish it", async () => {
  const place = restricted();
  const base = await openSynced(place);
  place.move("hr/salaries.md", "salaries.md");
  await new WorkQueue(place.store).add("docs", ["salaries.md"]);
  await eventually(async () => (await new WorkQueue(place.store).due()).length).toBe(1);
  await base.sync({ sources: [] });
  expect(await seenBy(base, "ada")).toContain("salaries.md");
  expect(await seenBy(base)).toEqual(["lunch.md"]);
});

test("pages that await --allow-deletes are shown to nobody, and other edits go in", async () => {
  const place = restricted({ ...FILES, ...manyPages(30) });
  const base = await openSynced(place);
  for (let n = 0; n < 25; n++) place.move(`page-${n}.md`, `hr/page-${n}.md`);
  writeFiles(place.docs, { "lunch.md": "# Lunch\n\nLunch is at one." });
  expect((await base.sync()).sources[0]!.error).toContain("--allow-deletes");
  expect(await seenBy(base)).toHaveLength(6);
  expect(await seenBy(base, "ada")).toHaveLength(33);
  expect((await base.read({ document: "docs:lunch.md" })).text).toContain("at one");

  for (let n = 0; n < 25; n++) place.move(`hr/page-${n}.md`, `page-${n}.md`);
  await base.sync({ allowDeletes: true, allowMoves: true });
  expect(await seenBy(base)).toHaveLength(31);
});

test.runIf(process.platform === "linux")(
  "a failed listing deletes and opens nothing, and applies each tightening that it saw",
  async () => {
    const closed = "---\nreaders: [group:hr]\n---\nThe code is 1234.";
    const place = restricted({ ...FILES, "closed.md": closed, "gone.md": "Gone.", "a.md": "A." });
    const base = await openSynced(place);
    const odd = Buffer.concat([Buffer.from(`${place.docs}/caf`), Buffer.from([0xe9])]);
    mkdirSync(odd);
    writeFileSync(Buffer.concat([odd, Buffer.from("/menu.md")]), "Soup.");
    writeFiles(place.docs, { "lunch.md": closed, "closed.md": "The code is a secret." });
    rmSync(join(place.docs, "gone.md"));
    place.move("a.md", "hr/a.md");
    expect((await base.sync()).sources[0]!.error).toContain("Cannot list");
    expect(await seenBy(base)).toEqual(["gone.md"]);
    expect(await seenBy(base, "ada")).toHaveLength(6);
  },
);

test("a narrower folder rule holds before any sync, in counts too", async () => {
  const place = restricted();
  await openSynced(place);
  expect(statSync(place.store).mode & 0o077).toBe(0);
  place.setFolders({ hr: ["group:hr"], "lunch.md": ["group:hr"] });
  const base = await open(place);
  expect((await base.search({ query: "lunch" })).passages).toEqual([]);
  expect((await base.listSources()).sources[0]!.documents).toBe(0);
  expect(await seenBy(base, "ada")).toHaveLength(3);
});

test("the last source that kb.yaml drops is hidden at once, and purged by a sync", async () => {
  const place = restricted();
  await openSynced(place);
  const before = readFileSync(place.config);
  place.configure({ sources: {} });
  expect(await seenBy(await open(place), "ada")).toEqual([]);
  const { code, json } = await start(["sync", "--json"], { cwd: place.dir }).ended;
  expect([code, json().sources[0].deleted]).toEqual([0, 3]);
  writeFileSync(place.config, before);
  expect(await seenBy(await open(place), "ada")).toEqual([]);
});
