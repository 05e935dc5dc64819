// Slips that must not publish a page, and everyday edits that no guard may hold up.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { WorkQueue } from "../../src/store/queue.js";
import { writeFiles } from "../support/files.js";
import { manyPages } from "../support/handbook.js";
import { eventually, kb, open, project, serveHttp } from "../support/kb.js";

const PAY = `# Pay

Salaries are reviewed each April by the board. Engineers start in band four, and move up one band
after two good reviews in a row. Bonuses are paid with the December salary.
`;
const FORM = `# Meeting notes

List who came and who sent apologies. Then go through the actions of the last meeting one by one,
and mark each as done or carried over. Write every decision as a whole sentence, with the name of
the person who will see to it and the day by which it is due. Send the notes round on the same day,
and file them in the folder of the team that called the meeting.
`;
const FILES = { "lunch.md": "# Lunch\n\nLunch is at noon.\n", "hr/pay.md": PAY };
const HR = { hr: ["group:hr"] };
const docs = (more = {}) => ({ type: "markdown", path: "docs", readers: "everyone", ...more });

function wiki(
  files: Record<string, string> = FILES,
  sources: object = { docs: docs({ folders: HR }) },
) {
  const place = project(files, { rerank: false, users: { ada: { groups: ["hr"] } }, sources });
  /** On kb.yaml as it is now. */
  const using = async (work) => {
    const base = await open(place);
    return work(base).finally(() => base.close());
  };
  return {
    ...place,
    write: (more) => writeFiles(place.docs, more),
    move: (from, to) => renameSync(join(place.docs, from), join(place.docs, to)),
    remove: (path) => rmSync(join(place.docs, path), { recursive: true }),
    setSources: (sources) => place.configure({ sources }),
    /** Resolves to the errors of all sources. */
    sync: (options = {}): Promise<string> =>
      using(async (base) => (await base.sync(options)).sources.map(({ error }) => error).join("")),
    seenBy: (as?): Promise<string[]> =>
      using(async (base) => {
        const { documents } = await base.listDocuments({ as, limit: 200 });
        return documents.map(({ document }) => document.replace(/^docs:/, "")).sort();
      }),
    /** Serves the queue, as a running server would. */
    async hint(...ids) {
      await new WorkQueue(place.store).add("docs", ids);
      await using((base) => base.sync({ sources: [] }));
    },
  };
}

async function synced(...args: Parameters<typeof wiki>) {
  const place = wiki(...args);
  expect(await place.sync()).toBe("");
  return place;
}

describe("a key under folders", () => {
  test.each(["hrr", "docs/hr"])("changed to %s opens nothing, and lets edits in", async (key) => {
    const place = await synced({ ...FILES, "old.md": "Old." });
    place.setSources({ docs: docs({ folders: { [key]: ["group:hr"] } }) });
    place.write({ "lunch.md": "Lunch is at one.", "new.md": "New.", "hr/pay.md": `${PAY}More.` });
    place.remove("old.md");
    await place.hint("hr/pay.md");
    expect(await place.seenBy()).toEqual(["lunch.md"]);
    const { code, stdout } = await kb(place, "sync", "--allow-moves");
    expect([code, stdout]).toEqual([1, expect.stringContaining(`"${key}" under folders does not`)]);
    expect(await place.seenBy()).toEqual(["lunch.md"]);
    expect((await kb(place, "read", "docs:lunch.md")).stdout).toContain("at one");

    place.setSources({ docs: docs({ folders: HR }) });
    expect(await place.sync()).toBe("");
    expect(await place.seenBy()).toEqual(["lunch.md", "new.md"]);
  });

  test("that is mistyped under a running server opens nothing", async () => {
    const place = await synced();
    const server = await serveHttp(place);
    place.setSources({ docs: docs({ folders: { hrr: ["group:hr"] } }) });
    await eventually(() => server.output.stderr).toContain("under folders does not exist");
    expect(await server.found("salaries")).not.toContain("April");
    await server.stop();
  });

  test("whose folder was renamed holds in a new store, a rebuilt one and a renamed source", async () => {
    const place = await synced();
    place.move("hr", "people");
    const slips = [
      () => place.sync({ rebuild: true }),
      () => {
        place.setSources({ wiki: docs({ folders: HR }) });
        return place.sync();
      },
      () => {
        rmSync(place.store, { recursive: true });
        return place.sync();
      },
    ];
    for (const slip of slips) {
      expect(await slip()).toContain('"hr" under folders does not exist');
      expect((await place.seenBy()).join()).not.toContain("pay.md");
    }
    place.setSources({ wiki: docs({ folders: { people: ["group:hr"] } }) });
    expect(await place.sync()).toBe("");
    expect(await place.seenBy()).toEqual(["wiki:lunch.md"]);
  });

  test("may name an empty or excluded folder, or be a wildcard that matches nothing", async () => {
    const folders = { HR: ["group:hr"], drafts: ["group:hr"], "**/secret-*": ["group:hr"] };
    const place = await synced(
      { ...FILES, "drafts/a.md": "A draft." },
      { docs: docs({ folders, exclude: "drafts" }) },
    );
    place.remove("hr/pay.md");
    place.write({ "parking.md": "The car park opens at six." });
    const { code, stdout } = await kb(place, "sync");
    expect([code, stdout]).toEqual([0, expect.stringContaining('"**/secret-*" under folders')]);
    expect(await place.seenBy()).toEqual(["lunch.md", "parking.md"]);
    expect((await kb(place, "doctor")).code).toBe(0);
  });

  test("that is a wildcard keeps its pages when an edit makes it match nothing", async () => {
    const place = await synced(FILES, { docs: docs({ folders: { "hr/**": ["group:hr"] } }) });
    place.setSources({ docs: docs({ folders: { "hrr/**": ["group:hr"] } }) });
    for (const _ of [1, 2]) expect(await place.sync()).toContain("--allow-moves");
    expect(await place.seenBy()).toEqual(["lunch.md"]);
    place.setSources({ docs: docs() });
    expect(await place.sync()).toBe("");
    expect(await place.seenBy()).toHaveLength(2);
  });
});

describe("a copy of a restricted page", () => {
  test("is held, also in a new store and after the original's key is renamed", async () => {
    const place = await synced();
    cpSync(join(place.docs, "hr"), join(place.docs, "hr - Copy"), { recursive: true });
    const { code, stdout } = await kb(place, "sync");
    expect([code, stdout]).toEqual([1, expect.stringMatching(/copy of hr\/pay.md.*--allow-moves/)]);
    expect(await place.seenBy()).toEqual(["lunch.md"]);
    expect(await place.seenBy("ada")).toContain("hr - Copy/pay.md");

    rmSync(place.store, { recursive: true });
    expect(await place.sync()).toContain("--allow-moves");
    place.move("hr", "people");
    place.setSources({ docs: docs({ folders: { people: ["group:hr"] } }) });
    await place.sync();
    expect(await place.seenBy()).toEqual(["lunch.md"]);

    expect(await place.sync({ allowMoves: true })).toBe("");
    place.write({ "hr - Copy/pay.md": `${PAY}An edit does not hold it again.` });
    expect(await place.sync()).toBe("");
    expect(await place.seenBy()).toEqual(["hr - Copy/pay.md", "lunch.md"]);
  });

  test("is held without its front matter, with edits, and in a file first saved empty", async () => {
    const files = { "pay.md": `---\nreaders: [group:hr]\n---\n${PAY}`, "blank.md": "" };
    const place = await synced(files, { docs: docs() });
    place.write({
      "money.md": PAY.replace("April", "May").replace("Pay", "Money"),
      "blank.md": PAY,
    });
    await place.hint("money.md", "blank.md");
    expect(await place.seenBy()).toEqual([]);
    expect(await place.seenBy("ada")).toHaveLength(3);
  });

  test.each([false, true])(
    "is held when the original is rewritten at once (hints: %s)",
    async (byHint) => {
      const facts = "---\nsalary: 91000\nrating: below the bar this year\n---\n";
      const place = await synced({ ...FILES, "hr/ada.md": facts });
      place.move("hr/pay.md", "2026.md");
      place.write({ "hr/pay.md": "# Pay\n\nNext year is not decided yet.", "facts.md": facts });
      await (byHint ? place.hint("hr/pay.md", "2026.md", "facts.md") : place.sync());
      expect(await place.seenBy()).toEqual(["lunch.md"]);
      expect(await place.seenBy("ada")).toHaveLength(5);
    },
  );

  test("is held after --allow-moves has released others", async () => {
    const place = await synced();
    place.remove("hr/pay.md");
    await place.sync({ allowMoves: true });
    place.write({ "money.md": PAY });
    expect(await place.sync()).toContain("--allow-moves");
  });

  test("is not one for the name of a renamed page, or for coming while a folder was away", async () => {
    const folders = { ...HR, "**/*.private.md": ["group:hr"] };
    const place = await synced({ ...FILES, "a.private.md": "Mine." }, { docs: docs({ folders }) });
    place.move("hr/pay.md", "hr/salary.md");
    await place.sync();
    place.remove("a.private.md");
    place.write({ "eng/pay.md": "Pay the vendors by card." });
    expect(await place.sync()).toBe("");

    place.move("hr", "../away");
    place.write({ "new.md": "New." });
    expect(await place.sync()).toContain("does not exist");
    place.move("../away", "hr");
    expect(await place.sync()).toBe("");
    expect(await place.seenBy()).toEqual(["eng/pay.md", "lunch.md", "new.md"]);
  });

  test("is held in another source, whichever is synced first, until the rule is dropped", async () => {
    const open = docs({ path: "open" });
    const place = wiki(FILES, { open, docs: docs({ folders: HR }) });
    writeFiles(place.dir, { "open/twin.md": PAY });
    expect(await place.sync()).toContain("--allow-moves");
    rmSync(join(place.dir, "open/twin.md"));
    await place.sync();

    place.move("hr/pay.md", "../open/money.md");
    await place.sync({ sources: ["docs"] });
    expect(await place.sync()).toContain("--allow-moves");
    expect(await place.seenBy()).toEqual(["lunch.md"]);
    place.setSources({ open, docs: docs() });
    expect(await place.sync()).toBe("");
    expect(await place.seenBy()).toEqual(["lunch.md", "open:money.md"]);
  });

  test("is not one for the text of a template that is open", async () => {
    const minutes = (n) => [`hr/minutes-${n}.md`, `${FORM}\nCase ${n} ends in a dismissal.`];
    const restricted = Object.fromEntries(Array.from({ length: 20 }, (_, n) => minutes(n)));
    const place = await synced({ "form.md": FORM, ...restricted });
    place.write({ "blank.md": FORM, "ops.md": `${FORM}\nWe buy a new rack.` });
    place.move("form.md", "template.md");
    await place.hint("form.md", "template.md");
    expect(await place.sync()).toBe("");
    place.write({ "leak.md": minutes(19)[1] });
    expect(await place.sync()).toContain("A page has");
    expect(await place.seenBy()).toEqual(["blank.md", "ops.md", "template.md"]);
  });

  test("is left to a source that inherits its permissions", async () => {
    const place = await synced();
    const page = { id: "1", version: "1", access: [], title: "Pay", url: "u", markdown: PAY };
    const document = { ...page, anchors: [], tags: [], updatedAt: "2026-01-01T00:00:00Z" };
    const plugin = `export default {
      options: { safeParse: (data) => ({ success: true, data }) },
      inherit: true,
      create: () => ({ list: () => [${JSON.stringify(page)}], fetch: () => (${JSON.stringify(document)}) }),
    };`;
    writeFiles(place.dir, { "wiki.mjs": plugin });
    const other = { type: "./wiki.mjs", readers: "inherit" };
    place.setSources({ docs: docs({ folders: HR }), other });
    expect(await place.sync()).toBe("");
    expect(await place.seenBy()).toEqual(["lunch.md", "other:1"]);
  });
});

describe("a source within another", () => {
  const hr = docs({ path: "docs/hr", readers: ["group:hr"] });

  test("is left out of the outer one at once, however many pages that takes", async () => {
    const many = Object.entries(manyPages(25)).map(([name, text]) => [`hr/${name}`, text]);
    const place = await synced({ ...FILES, ...Object.fromEntries(many) }, { docs: docs() });
    place.setSources({ docs: docs(), hr });
    expect(await place.seenBy()).toEqual(["lunch.md"]);
    const { code, stdout } = await kb(place, "sync");
    expect([code, stdout]).toEqual([
      0,
      expect.stringContaining('"hr" is left out, since the source'),
    ]);
    await place.hint("hr/pay.md");
    expect(await place.seenBy()).toEqual(["lunch.md"]);
    expect(await place.seenBy("ada")).toHaveLength(27);

    place.setSources({ docs: docs() });
    expect(await place.sync({ allowDeletes: true })).toContain("26 pages have");
    expect(await place.seenBy()).toEqual(["lunch.md"]);
  });

  test.each([
    ["picks its files with include", { ...hr, path: "docs", include: "hr" }],
    ["has a mistyped path", { ...hr, path: "docs/hrr" }],
  ])("that %s is not served by the outer one", async (_, inner) => {
    const place = wiki(FILES, { docs: docs(), hr: inner });
    await place.sync();
    expect((await place.seenBy()).join()).not.toContain("pay.md");
  });

  test("that is open publishes its pages, although the outer one is restricted", async () => {
    const all = docs({ readers: ["group:hr"] });
    const place = await synced(FILES, { all, docs: docs({ exclude: "hr" }) });
    place.write({ "parking.md": "The car park opens at six, and closes at ten." });
    await place.sync({ sources: ["all"] });
    expect(await place.sync()).toBe("");
    expect(await place.seenBy()).toEqual(["lunch.md", "parking.md"]);
  });
});

test("a source that loses its readers line stays closed until everyone is written", async () => {
  const place = await synced(FILES, { docs: docs({ readers: ["group:hr"] }) });
  place.setSources({ docs: docs({ readers: undefined }) });
  place.write({ "new.md": "New." });
  for (const options of [{}, { rebuild: true }]) {
    expect(await place.sync(options)).toMatch(/stay \[group:hr\].*readers: everyone/);
    expect([await place.seenBy(), (await place.seenBy("ada")).length]).toEqual([[], 3]);
  }
  expect((await kb(place, "status", "--as", "bob")).stdout).not.toContain("docs");
  place.setSources({ docs: docs() });
  expect(await place.sync()).toBe("");
  expect(await place.seenBy()).toHaveLength(3);
});

test("--dir is refused where a kb.yaml beside, above or within it restricts pages", async () => {
  const place = wiki();
  writeFiles(place.dir, { "other/a.md": "Bicycles go in the yard." });
  const search = (cwd, dir) => kb({ dir: cwd }, "search", "salaries bicycles", "--dir", dir);
  const outer = project({
    "in/kb.yaml": JSON.stringify({ sources: { d: docs({ folders: HR }) } }),
  });
  for (const [cwd, dir] of [
    [place.dir, "."],
    [join(place.docs, "hr"), "."],
    ["/", outer.docs],
  ]) {
    const { code, stderr } = await search(cwd, dir);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/restricts pages.*--config/)]);
  }
  expect((await search(place.dir, "other")).stdout).toContain("yard");
});

test.each([
  ["a.adoc", ":readers: group:hr\n\nSalaries rise."],
  ["a.html", '<meta name="readers" content="group:hr"><p>Salaries rise.'],
])("%s that names readers is withheld as UTF-16 too", async (name, text) => {
  const place = wiki({ "lunch.md": "Noon." }, { docs: docs() });
  const bytes = Buffer.from(`\ufeff${text}`, "utf16le");
  place.write({ [name]: bytes, [`big-endian-${name}`]: Buffer.from(bytes).swap16() });
  await place.sync();
  expect(await place.seenBy()).toEqual(["lunch.md"]);
});

describe("a folder that has become empty", () => {
  const under = (folder, pages) =>
    Object.fromEntries(Object.entries<string>(pages).map(([name, text]) => [folder + name, text]));
  const empty = (folder) => {
    for (const name of readdirSync(folder)) rmSync(join(folder, name), { recursive: true });
  };
  const git = (cwd, ...args) =>
    execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.com", ...args], { cwd });

  test.each(["", "disk/"])("at %j keeps its pages until --allow-deletes", async (folder) => {
    const others = folder ? { "a.md": "A.", "b.md": "B." } : {};
    const place = await synced({ ...under(folder, manyPages(15)), ...others }, { docs: docs() });
    empty(join(place.docs, folder));
    if (folder) place.remove("b.md");
    await place.hint(`${folder}page-1.md`);
    expect(await place.sync()).toMatch(/held 15 documents and is now empty.*--allow-deletes/);
    expect(await place.seenBy()).toHaveLength(folder ? 16 : 15);
    expect(await place.sync({ allowDeletes: true })).toBe("");
    expect(await place.seenBy()).toHaveLength(folder ? 1 : 0);
  });

  test("loses them at once if they were moved, or deleted in git, or the folder is gone", async () => {
    const pages = Object.entries(manyPages(30)).map(([name, text], n) => [
      `${n % 3}/${name}`,
      text,
    ]);
    const place = wiki(Object.fromEntries(pages), { docs: docs() });
    for (const args of [
      ["init", "--quiet"],
      ["add", "."],
      ["commit", "-m", "Add"],
    ])
      git(place.docs, ...args);
    await place.sync();
    place.move("0", "moved");
    mkdirSync(join(place.docs, "0"));
    expect(await place.sync()).toBe("");
    empty(join(place.docs, "1"));
    expect(await place.sync()).toContain("--allow-deletes");
    git(place.docs, "commit", "-am", "Delete");
    mkdirSync(join(place.docs, "1"), { recursive: true });
    place.remove("2");
    expect(await place.sync({ dryRun: true })).toBe("");
    expect(await place.sync()).toBe("");
    expect(await place.seenBy()).toHaveLength(10);
  });
});

test("a change that cannot be queued is told of, and applied once it can be", async () => {
  const place = await synced({ "lunch.md": "Lunch is at noon." }, { docs: docs() });
  const server = await serveHttp(place);
  await eventually(() => server.output.stderr).toContain("Synced");
  // As on a full disk, no job can be written.
  const queue = join(place.store, "queue");
  rmSync(queue, { recursive: true });
  writeFileSync(queue, "");
  place.write({ "lunch.md": "---\nreaders: [group:hr]\n---\nLunch is at noon." });
  const search = async () =>
    (await server.post("/api/tools/search_knowledge", { query: "lunch" })).json();
  await eventually(async () => (await search()).notes.join()).toContain("may be stale");
  rmSync(queue);
  await eventually(search).toMatchObject({
    passages: [],
    notes: [expect.not.stringMatching("stale")],
  });
  await server.stop();
});

test("kb doctor warns of a group that nobody can be in", async () => {
  const files = { ...FILES, "plan.md": "---\nreaders: [group:board]\n---\nThe plan." };
  const { code, stdout } = await kb(
    wiki(files, { docs: docs({ folders: { hr: "group:HR" } }) }),
    "doctor",
  );
  expect(code).toBe(0);
  expect(stdout).toMatch(/warn .*group:HR.*did you mean group:hr/);
  expect(stdout).toMatch(/warn .*group:board, and no user/);
});
