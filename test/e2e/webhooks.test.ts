import { createHmac } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { loadConfig } from "../../src/config/config.js";
import { Store } from "../../src/store/store.js";
import { Writer } from "../../src/store/writer.js";
import { FakeConfluence } from "../fakes/confluence.js";
import { fakeGitHub, githubDelivery } from "../fakes/github.js";
import { FakeNotion, notionDelivery, notionEvent } from "../fakes/notion.js";
import { writeFiles } from "../support/files.js";
import { atEnd, eventually, kb, open, openSynced, project, serveHttp } from "../support/kb.js";
import { hasShared, shared } from "../support/shared.js";

const SECRET = "hook-secret";
const [ADA, BOB] = ["token-of-ada", "token-of-bob"];

function signed(payload: string | object, header = "x-hub-signature", secret = SECRET) {
  const body = typeof payload === "string" ? payload : JSON.stringify(payload);
  const headers = { [header]: `sha256=${createHmac("sha256", secret).update(body).digest("hex")}` };
  return { method: "POST", body, headers };
}

let wiki;
let github;
let notion;
let place;
let server;
const pages: Record<string, string> = {};

const deliver = async (source, init) =>
  (await fetch(`${server.url}/webhooks/${source}`, init)).status;
const pageEvent = (id, event = "page_updated") => deliver("wiki", signed({ event, page: { id } }));
const queued = async () =>
  (await (await server.get("/api/status", ADA)).json()).sources.flatMap((one) => one.queued);
const settled = () => eventually(queued).toEqual([]);

beforeAll(async () => {
  [wiki, github, notion] = await Promise.all([
    FakeConfluence.start("data-center"),
    fakeGitHub(),
    FakeNotion.start(),
  ]);
  for (const fake of [wiki, github, notion]) atEnd(() => fake.close());
  wiki.setGroup("staff", ["ada", "bob"]);
  wiki.setSpace("OTHER");
  pages.parent = wiki.add();
  pages.child = wiki.add({
    parent: wiki.add({ parent: pages.parent }),
    body: "<p>Otters hold hands.</p>",
  });
  pages.busy = wiki.add();
  github.commit({ "Home.md": "Badgers dig setts." });
  pages.note = notion.addPage({ title: "Birds", content: "Herons stand still." });
  const folder = { type: "markdown", path: "docs", watch: false, readers: "everyone" };
  place = project(
    { "a.md": "Ants march." },
    {
      rerank: false,
      http: { requestsPerMinute: 100_000 },
      users: {
        "ada@example.com": { token: ADA, operator: true },
        "bob@example.com": { token: BOB },
      },
      sources: {
        wiki: {
          type: "confluence",
          ...wiki.options,
          spaces: ["ENG"],
          webhookSecret: SECRET,
          readers: "inherit",
        },
        platform: { type: "github-wiki", ...github.options, readers: "everyone" },
        notes: { type: "notion", ...notion.options, webhookSecret: SECRET, readers: "everyone" },
        docs: { ...folder, webhookSecret: SECRET },
        unsigned: { ...folder, include: ["a.md"] },
      },
    },
  );
  await openSynced(place);
  server = await serveHttp(place);
});

test("an edit in each kind of source shows after its delivery", async () => {
  wiki.edit(pages.busy, { body: "<p>Walruses bask.</p>" });
  github.commit({ "Home.md": "Moles tunnel." });
  notion.edit(pages.note, { content: "Storks nest." });
  writeFiles(place.docs, { "b.md": "Bees dance." });
  const statuses = [
    await pageEvent(pages.busy),
    await deliver("platform", githubDelivery("gollum", "{}", { form: true })),
    await deliver(
      "notes",
      notionDelivery(SECRET, notionEvent("page.content_updated", pages.note!)),
    ),
    await deliver("docs", signed({ paths: ["b.md", "../kb.yaml"] }, "x-hub-signature-256")),
  ];
  expect(statuses).toEqual([202, 202, 202, 202]);
  for (const word of ["Walruses", "Moles", "Storks", "Bees"])
    await eventually(() => server.found(word, BOB)).toContain(word);
});

test("a wrong signature, a source with no secret and an unknown source queue nothing", async () => {
  await settled();
  expect(await deliver("wiki", signed({}, "x-hub-signature", "guess"))).toBe(401);
  expect(await deliver("unsigned", signed({}, "x-hub-signature-256", ""))).toBe(401);
  expect(await deliver("nope", signed({}))).toBe(404);
  expect(await queued()).toEqual([]);
});

test("a restriction reaches the descendants, and a deletion removes the page", async () => {
  wiki.restrict(pages.parent, { users: ["ada"] });
  await pageEvent(pages.parent, "content_permissions_updated");
  await eventually(() => server.found("otters", BOB)).not.toContain("Otters");
  expect(await server.found("otters", ADA)).toContain("Otters");
  wiki.trash(pages.child);
  await pageEvent(pages.child, "page_trashed");
  await eventually(() => server.found("otters", ADA)).not.toContain("Otters");
});

test("a payload is only a hint: it deletes nothing, and brings in no other space", async () => {
  await pageEvent(wiki.add({ space: "OTHER", body: "<p>Vipers coil.</p>" }), "page_created");
  await pageEvent(pages.busy, "page_removed");
  await settled();
  expect(await server.found("vipers walruses", ADA)).toMatch(/^(?!.*Vipers).*Walruses/s);
});

test("1,000 deliveries for one page cause a handful of fetches", async () => {
  wiki.edit(pages.busy, { body: "<p>Seals bark.</p>" });
  wiki.requests.length = 0;
  for (let batch = 0; batch < 20; batch++)
    await Promise.all(Array.from({ length: 50 }, () => pageEvent(pages.busy)));
  await settled();
  expect(await server.found("seals", BOB)).toContain("Seals");
  expect(
    wiki.requests.filter(({ url }) => url.pathname.endsWith(`/${pages.busy}`)).length,
  ).toBeLessThan(20);
});

test("failed work shows in kb status and is retried", async () => {
  wiki.edit(pages.busy, { body: "<p>Newts swim.</p>" });
  wiki.fail({ match: new RegExp(`/${pages.busy}\\?`), answer: 400, times: 1000 });
  await pageEvent(pages.busy);
  await eventually(async () => (await kb(place, "status")).stdout).toMatch(
    /queued: \d+, failed \d times, next try .*400/,
  );
  wiki.clearFaults();
  await eventually(() => server.found("newts", BOB)).toContain("Newts");
  await settled();
});

test("a long whole sync does not hold up a webhook, nor undo it", async () => {
  let release;
  const held = wiki.add();
  const hold = async () => {
    await new Promise((resolve) => (release = resolve));
    return new Response("", { status: 503, headers: { "retry-after": "0" } });
  };
  wiki.fail({ match: new RegExp(`/${held}\\?`), answer: hold });
  wiki.edit(pages.busy, { body: "<p>Toads croak.</p>" });
  const whole = kb(place, "sync", "--source", "wiki");
  await eventually(() => release).toBeDefined();
  wiki.edit(pages.busy, { body: "<p>Frogs leap.</p>" });
  await pageEvent(pages.busy);
  await eventually(() => server.found("frogs", BOB), 20_000).toContain("Frogs");
  release();
  expect((await whole).code).toBe(0);
  expect(await server.found("frogs toads", BOB)).toMatch(/^(?!.*Toads).*Frogs/s);
});

test.skipIf(!hasShared)("the services' real bodies are all accepted", async () => {
  const senders = {
    "confluence-dc": (body) => deliver("wiki", signed(body)),
    "confluence-cloud-connect": (body) =>
      deliver("wiki", { method: "POST", body, headers: { "x-webhook-secret": SECRET } }),
    github: (body, name) => deliver("platform", githubDelivery(name.split(".")[0], body)),
    notion: (body) => deliver("notes", notionDelivery(SECRET, body)),
  };
  for (const [folder, send] of Object.entries(senders)) {
    for (const name of readdirSync(shared("services/data/webhooks", folder))) {
      const body = readFileSync(shared("services/data/webhooks", folder, name), "utf8");
      expect([name, await send(body, name)]).toEqual([name, 202]);
    }
  }
  await settled();
});

test("a crash after the answer loses nothing", async () => {
  const store = new Store(await loadConfig({ config: place.config }));
  let writer;
  await eventually(async () => (writer = await Writer.tryOpen(store, () => {}))).toBeInstanceOf(
    Writer,
  );
  wiki.edit(pages.busy, { body: "<p>Lynxes prowl.</p>" });
  expect(await pageEvent(pages.busy)).toBe(202);
  await server.stop("SIGKILL");
  await writer.release();
  const text = async () =>
    (await (await open(place)).read({ document: `wiki:${pages.busy}`, as: "ada@example.com" }))
      .text;
  server = await serveHttp(place);
  await eventually(text).toContain("Lynxes");
});
