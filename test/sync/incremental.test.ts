import { readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfig } from "../../src/config/config.js";
import { findModel } from "../../src/models/hub.js";
import { ENGLISH_PAIR } from "../../src/models/known.js";
import { Store } from "../../src/store/store.js";
import { FakeConfluence } from "../fakes/confluence.js";
import { tempDir, writeFiles } from "../support/files.js";
import { HANDBOOK, manyPages } from "../support/handbook.js";
import { atEnd, documents, emptyHub, kb, open, openSynced, project, start } from "../support/kb.js";
import { contentOf } from "../support/rows.js";

const syncOnce = async (base, options = {}) => (await base.sync(options)).sources[0];

async function inheritingWiki() {
  const wiki = await FakeConfluence.start("cloud");
  atEnd(() => wiki.close());
  wiki.setGroup("staff", ["ada", "bob"]);
  wiki.setGroup("leads", ["ada"]);
  const source = { type: "confluence", ...wiki.options, readers: "inherit" };
  return { wiki, settings: { sources: { wiki: source } } };
}

test("only what changed is embedded, and what is gone leaves the index", async () => {
  const place = project(HANDBOOK);
  const base = await open(place);
  expect(await syncOnce(base)).toMatchObject({ listed: 7, added: 7, embedded: 9 });

  const edited = HANDBOOK["ops/deploy.md"].replace("Tuesday", "Monday");
  writeFiles(place.docs, { "ops/deploy.md": edited, "helpdesk.md": "\n" });
  rmSync(join(place.docs, "people/expenses.md"));
  renameSync(join(place.docs, "people/leave.md"), join(place.docs, "holidays.md"));
  const changes = { listed: 6, added: 1, updated: 1, unchanged: 3, deleted: 3, embedded: 1 };
  expect(await syncOnce(base)).toMatchObject({ ...changes, skipped: [{ id: "helpdesk.md" }] });

  const found = documents(await base.search({ query: "holiday expenses help desk", limit: 50 }));
  expect(found).toContain("docs:holidays.md");
  expect(found.filter((name) => /people|helpdesk/.test(name))).toEqual([]);
  expect(await syncOnce(base)).toMatchObject({ listed: 6, unchanged: 5, deleted: 0, embedded: 0 });
  expect(await syncOnce(base, { full: true })).toMatchObject({ updated: 5, embedded: 0 });
});

test("an unchanged corpus syncs with no model on the machine", async () => {
  const place = project(HANDBOOK);
  await openSynced(place);
  const env = { KB_MODEL_DIR: tempDir(), HF_ENDPOINT: await emptyHub() };
  const { code, json } = await start(["sync", "--json"], { cwd: place.dir, env }).ended;
  expect([code, json().sources[0].unchanged]).toEqual([0, 7]);
});

test("a change of readers embeds nothing, and narrowing needs no sync", async () => {
  const place = project(HANDBOOK, { users: { ada: { groups: ["eng"] } } });
  await openSynced(place);
  place.configure({
    sources: { docs: { type: "markdown", path: "docs", readers: ["group:eng"] } },
  });
  const base = await open(place);
  expect((await base.search({ query: "holiday" })).passages).toEqual([]);
  expect(await syncOnce(base)).toMatchObject({ updated: 7, embedded: 0 });
  expect(documents(await base.search({ query: "holiday", as: "ada" }))[0]).toBe(
    "docs:people/leave.md",
  );
});

test("a dry run reports the changes and makes none", async () => {
  const place = project(HANDBOOK);
  const base = await openSynced(place);
  const before = await contentOf(place);
  writeFiles(place.docs, { "new.md": "New." });
  rmSync(join(place.docs, "helpdesk.md"));
  expect(await syncOnce(base, { dryRun: true })).toMatchObject({
    added: 1,
    deleted: 1,
    unchanged: 6,
  });
  expect(await contentOf(place)).toEqual(before);
});

test("a missing folder and a mass deletion fail loudly and delete nothing", async () => {
  const place = project(manyPages(30));
  const base = await openSynced(place);
  rmSync(place.docs, { recursive: true });
  const missing = await kb(place, "sync");
  expect([missing.code, missing.stdout]).toEqual([1, expect.stringContaining(place.docs)]);
  expect((await base.search({ query: "widget" })).notes.join()).toContain("may be stale");

  writeFiles(place.docs, manyPages(2));
  expect((await syncOnce(base)).error).toMatch(/28 of the source's 30.*--allow-deletes/);
  expect((await base.listSources()).sources[0]!.documents).toBe(30);
  expect(await syncOnce(base, { allowDeletes: true })).toMatchObject({ deleted: 28 });
  expect((await base.search({ query: "widget" })).notes).toEqual([]);
});

test("a source that kb.yaml drops is hidden at once, and removed by the next sync", async () => {
  const docs = { type: "markdown", path: "docs/people" };
  const place = project(HANDBOOK, {
    sources: { docs, ops: { type: "markdown", path: "docs/ops" } },
  });
  await openSynced(place);
  place.configure({ sources: { docs } });
  const base = await open(place);
  expect(documents(await base.search({ query: "roll back" }))).not.toContain("ops:deploy.md");
  expect((await base.sync()).sources[1]).toMatchObject({ name: "ops", deleted: 1 });
  expect((await contentOf(place)).rows.filter(({ source }) => source === "ops")).toEqual([]);
});

test("credentials are masked with their lines kept, and the report names the page", async () => {
  const key = ["AKIA", "Q3EGUZ7NB4XK2LMP"].join("");
  const pem = `-----BEGIN RSA PRIVATE KEY-----\n${"MIIEow".repeat(10)}\n${"Zm9vYm".repeat(10)}\n-----END RSA PRIVATE KEY-----`;
  const place = project({
    "keys.md": `# Keys\n\nUse ${key} for backups.\n\n${pem}\n\nLast line.\n`,
  });
  const base = await open(place);
  expect((await syncOnce(base)).warnings).toEqual([
    { id: "keys.md", reason: expect.stringContaining("masked") },
  ]);
  expect(JSON.stringify(await contentOf(place))).not.toMatch(new RegExp(`${key}|MIIEow`, "i"));
  expect((await base.read({ document: "docs:keys.md", from_line: 10 })).text).toBe("Last line.");
  expect(readFileSync(join(place.docs, "keys.md"), "utf8")).toContain(key);
});

test("searches use the old index while a changed model is indexed, and it stays fresh", async () => {
  const place = project(manyPages(150));
  const reader = await openSynced(place);
  const manifest = async () =>
    (await new Store(await loadConfig({ config: place.config })).state()).manifest!;
  const old = (await manifest()).active;

  const embedding = { model: findModel(ENGLISH_PAIR.embedder)!.folder, passagePrefix: "passage: " };
  place.configure({ embedding });
  rmSync(join(place.docs, "page-3.md"));
  const writer = await open(place);
  const stop = new AbortController();
  const onProgress = ({ unit }) => unit === "passages" && stop.abort();
  await expect(writer.sync({ signal: stop.signal, onProgress })).rejects.toThrow();
  expect(await manifest()).toMatchObject({ active: old, next: { recipe: { embedding } } });
  const meanwhile = await reader.search({ query: "Where is widget 9?" });
  expect(documents(meanwhile)[0]).toBe("docs:page-9.md");
  expect(meanwhile.notes.join()).toContain("being rebuilt");

  expect((await syncOnce(writer)).embedded).toBeLessThan(149);
  expect((await manifest()).next).toBeUndefined();
  expect(await reader.search({ query: "Where is widget 9?" })).toMatchObject({ notes: [] });
  const fresh = project(
    {},
    { embedding, sources: { docs: { type: "markdown", path: place.docs, readers: "everyone" } } },
  );
  await openSynced(fresh);
  expect(await contentOf(place)).toEqual(await contentOf(fresh));
});

test("a store of a later format is refused, untouched", async () => {
  const place = project(HANDBOOK);
  const base = await openSynced(place);
  const state = await new Store(await loadConfig({ config: place.config })).openTable("state");
  await state!.update({ where: "key = 'manifest'", values: { value: '{"format": 99}' } });
  await expect(base.sync()).rejects.toThrow(/format 99.*Upgrade/);
  await expect(base.search({ query: "a" })).rejects.toThrow(/format 99/);
});

test("a mass loss of pages with inherited readers hides them until they are listed again", async () => {
  const { wiki, settings } = await inheritingWiki();
  const ids = Array.from({ length: 22 }, () => wiki.add());
  const base = await openSynced(project({}, settings));
  const seen = async () =>
    (await base.listSources({ as: "ada@example.com" })).sources[0]!.documents;

  const lost = wiki.select(({ id }) => ids.slice(1).includes(id));
  for (const page of lost) page.status = "trashed";
  expect((await syncOnce(base)).error).toContain("--allow-deletes");
  expect(await seen()).toBe(1);
  for (const page of lost) page.status = "current";
  expect(await syncOnce(base)).toMatchObject({ added: 0, embedded: 0 });
  expect(await seen()).toBe(22);
});

test("a restriction that repeats its parent's is stored as a first sync would store it", async () => {
  const { wiki, settings } = await inheritingWiki();
  const parent = wiki.add({ body: "<p>Plans.</p>" });
  const child = wiki.add({ body: "<p>Budget.</p>", parent });
  wiki.restrict(parent, { groups: ["leads"] });
  const [place, fresh] = [project({}, settings), project({}, settings)];
  const base = await openSynced(place);

  wiki.restrict(child, { groups: ["leads"] });
  await base.sync();
  await openSynced(fresh);
  expect(await contentOf(place)).toEqual(await contentOf(fresh));
});

test("a page keeps its warning when the sync that relabels it cannot read it again", async () => {
  const { wiki, settings } = await inheritingWiki();
  const page = wiki.add({ body: `<p>The token is ghp_${"aB3x".repeat(9)}.</p>` });
  const base = await openSynced(project({}, settings));

  wiki.restrict(page, { groups: ["leads"] });
  wiki.fail({ answer: 400, match: new RegExp(`/pages/${page}\\?`) });
  expect(await syncOnce(base)).toMatchObject({ failed: [{ id: page }] });
  wiki.clearFaults();
  expect((await syncOnce(base)).warnings).toEqual([
    { id: page, reason: expect.stringContaining("Credentials were masked") },
  ]);
});
