import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { FakeConfluence } from "../fakes/confluence.js";
import { FakeNotion } from "../fakes/notion.js";
import { block, property, richText } from "../fakes/notion-content.js";
import { atEnd, kb, openSynced, project } from "../support/kb.js";

let wiki: FakeConfluence;
let notion: FakeNotion;
let team: ReturnType<typeof project>;
let onCall: string;
let row: string;
let handbook: string;

// Everything that a person would have written or named holds "quokka".
beforeAll(async () => {
  [wiki, notion] = await Promise.all([FakeConfluence.start("data-center"), FakeNotion.start()]);
  atEnd(() => Promise.all([wiki.close(), notion.close()]));
  wiki.setGroup("quokkas", ["quokka1", "quokka2", "quokka3"]);
  wiki.setUser("quokka2", { email: undefined });
  wiki.setSpace("QUOKKA", { groups: ["quokkas"] });
  const read = { users: ["quokka1", "quokka2"] };
  const ledger = wiki.add({ space: "QUOKKA", title: "Quokka ledger", body: "", read });
  onCall = wiki.add({ parent: ledger, title: "On-call", body: "<p>Page the quokka.</p>" });
  const link = '<p><ac:link><ri:page ri:content-title="On-call"/></ac:link></p>';
  wiki.add({ parent: ledger, title: "Quokka index", body: link });
  wiki.attach(onCall, "quokka.zip", "ZIP");

  const editor = randomUUID();
  notion.users.set(editor, "Quokka Smith");
  handbook = notion.addPage({ title: "Quokka handbook", content: "Quokkas smile.", editor });
  const properties = {
    quokka: property("rich_text", richText("quokka")),
    Status: property("status", { name: "Deprecated" }),
  };
  const parent = notion.addDatabase("Quokka tasks", handbook).dataSource;
  const file = block("file", { ...notion.upload("quokka.html", "<p>Quokka.</p>"), caption: [] });
  row = notion.addPage({ title: "Quokka row", parent, properties, editor, content: [file] });
  notion.advance();

  const sources = {
    quokkawiki: { type: "confluence", ...wiki.options, spaces: ["QUOKKA"], readers: "inherit" },
    notes: { type: "notion", ...notion.options, readers: ["group:staff"] },
  };
  const users = { "quokka@example.com": { groups: ["staff"] } };
  team = project({}, { sources, users, rerank: false });
});

test("before any sync, doctor reads a page of each source and says who could read it", async () => {
  const { code, stdout } = await kb(team, "doctor", "--report", "report.json");
  expect(code).toBe(0);
  expect(stdout).toContain(`Read "On-call" (quokkawiki:${onCall}).`);
  expect(stdout).toContain("each of [Site users], [quokkas], [quokka1@example.com, login-quokka2]");
  expect(stdout).toContain("1 person could read it: quokka1@example.com.");
  expect(stdout).toMatch(/warn {2}source quokkawiki: 1 of 3 accounts have no email.*kb\.yaml/);
  expect(stdout).toMatch(/warn {2}source quokkawiki: .*not read: 1 \.zip/);
  expect(stdout).toContain("1 person could read it: quokka@example.com.");
  expect(stdout).toMatch(/ok {4}search: nothing to search/);
});

test("the report has versions, paths, statuses and shapes, and no text, name or secret", async () => {
  wiki.fail({ match: /body\.storage/, answer: 403 });
  const { code, stdout, stderr } = await kb(team, "doctor", "--report");
  expect(code).toBe(1);
  for (const text of [readFileSync(join(team.dir, "report.json"), "utf8"), stdout + stderr]) {
    expect(text).not.toMatch(/quokka|on-call|example\.com|127\.0\.0\.1/i);
    for (const secret of [wiki.options.token, notion.token, team.dir, onCall, handbook]) {
      expect(text).not.toContain(secret);
    }
  }
  const { versions, checks } = JSON.parse(stdout);
  expect(versions.node).toBe(process.versions.node);
  const [confluence, notes] = checks.filter(({ check }) => check === "source");
  expect(confluence).toMatchObject({
    type: "confluence",
    passed: false,
    options: { token: "set" },
  });
  expect(confluence.requests).toContainEqual({
    request: "GET /confluence/rest/api/content/*?expand",
    status: 403,
    count: 1,
    reply: { "$.message": "string" },
  });
  expect(JSON.stringify(confluence)).toContain("'9.2.0'");
  expect(notes.requests.find(({ request }) => request === "POST /v1/search").reply).toMatchObject({
    "$.has_more": "boolean",
    "$.results[].properties.*.type": "'rich_text' | 'status' | 'title'",
  });
});

test("synced pages are found by their path, and carry their metadata and links", async () => {
  const base = await openSynced(team);
  const as = "quokka1@example.com";
  const { passages } = await base.search({ query: "ledger on-call", as });
  expect(passages[0]).toMatchObject({ title: "On-call", path: ["QUOKKA space", "Quokka ledger"] });
  const page = await base.read({ document: `quokkawiki:${onCall}`, as });
  expect(page.linked_from).toMatchObject([{ title: "Quokka index" }]);

  const document = `https://www.notion.so/${row.replaceAll("-", "")}`;
  expect(await base.read({ document, as: "quokka@example.com" })).toMatchObject({
    title: "Quokka row",
    path: ["Quokka handbook", "Quokka tasks"],
    author: "Quokka Smith",
    properties: { Status: "Deprecated" },
    outdated: true,
  });
});

test("doctor runs a real search, and names a damaged store with its remedy", async () => {
  const healthy = await kb(team, "doctor");
  expect([healthy.code, healthy.stdout]).toEqual([
    0,
    expect.stringMatching(/ok +search: .* finds /),
  ]);
  const table = readdirSync(team.store).find((name) => name.startsWith("index_"))!;
  rmSync(join(team.store, table, "_indices"), { recursive: true });
  const { code, stdout } = await kb(team, "doctor");
  expect([code, stdout]).toEqual([1, expect.stringMatching(/FAIL +store: .*damaged.*--rebuild/)]);
});
