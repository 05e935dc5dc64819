import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import notion from "../../connectors/notion/index.js";
import { UnindexableError } from "../../src/core/errors.js";
import { headingsOf } from "../../src/text/markdown/headings.js";
import { FakeNotion } from "../fakes/notion.js";
import {
  type BlockSpec,
  block,
  mention,
  property,
  richText,
  syncedCopy,
  table,
  text,
} from "../fakes/notion-content.js";
import { openApiChecker } from "../support/openapi.js";
import { hasShared, shared } from "../support/shared.js";
import { connect, connectorContract, signal } from "./contract.js";
import { openNotion } from "./notion-index.js";

const UNKNOWN = "0f0f0f0f-0000-4000-8000-00000000abcd";

for (const [name, minutes] of [
  ["Notion, edited just now,", 0],
  ["Notion, edited a while ago,", 10],
] as const) {
  connectorContract(name, async () => {
    const fake = await FakeNotion.start();
    const ids = new Map<string, string>();
    return {
      connector: await connect(notion, fake.options),
      write(title, content) {
        if (ids.has(title)) fake.edit(ids.get(title)!, { content });
        else ids.set(title, fake.addPage({ title, content }));
        fake.advance(minutes);
        return ids.get(title)!;
      },
      remove: (id) => fake.trash(id),
      breakDown() {
        fake.token = "another";
      },
      close: fake.close,
    };
  });
}

let fake: FakeNotion;
beforeEach(async () => {
  fake = await FakeNotion.start();
});
afterEach(() => fake.close());

const page = (title: string, parent?: string, content: string | BlockSpec[] = `On ${title}.`) =>
  fake.addPage({ title, parent, content });
const bare = (id: string) => id.replaceAll("-", "");

const open = (options: object = {}) => openNotion(fake, options);

async function read(id: string, options: object = {}) {
  return (await (await open(options)).fetch(id))!;
}

describe("options", () => {
  const parse = (options: object) => notion.options.safeParse({ token: "t", ...options });

  test.each([
    UNKNOWN,
    bare(UNKNOWN).toUpperCase(),
    `https://www.notion.so/acme/Cafe-${bare(UNKNOWN)}?pvs=4#${"1".repeat(32)}`,
    `https://app.notion.com/p/${bare(UNKNOWN)}?v=${"1".repeat(32)}`,
    `https://www.notion.so/${"1".repeat(32)}?v=${"2".repeat(32)}&p=${bare(UNKNOWN)}`,
  ])("takes the root %s", (root) => {
    expect(parse({ roots: [root, { page: root, readers: "group:hr" }] }).data?.roots).toEqual([
      { page: UNKNOWN },
      { page: UNKNOWN, readers: ["group:hr"] },
    ]);
  });

  test.each([
    [{ roots: ["Handbook"] }, "page's link"],
    [{ roots: [] }, "at least one page"],
    [{ roots: [{ page: UNKNOWN, readers: "inherit" }] }, "group:NAME"],
    [{ roots: [{ page: UNKNOWN, reader: "group:hr" }] }, "reader"],
    [{ token: undefined }, "NOTION_TOKEN"],
    [{ token: "two\nlines" }, "NOTION_TOKEN"],
    [{ apiUrl: "api.notion.com" }, "https://"],
  ])("refuses %j", (options, remedy) => {
    expect(parse(options).error?.issues[0]?.message).toContain(remedy);
  });

  test("refuses inherit, and names the alternative", () => {
    expect(notion.inherit).toMatch(/does not tell who may read.*roots/);
  });
});

describe("content", () => {
  test("converts nested blocks", async () => {
    const signed = { type: "file", file: { url: "https://files.example.com/a?Signature=1" } };
    const id = page("List<T>", undefined, [
      block("heading_1", "Setup", [block("paragraph", "Folded away.")]),
      block("paragraph", [
        text("Set MAX_"),
        text("RETRIES", { bold: true }),
        text(" with "),
        text("a`b ", { code: true }),
        text("never", { strikethrough: true }),
        text(" here", { href: "/abc" }),
      ]),
      block("paragraph", "# no heading\n```\n---"),
      block("paragraph", ""),
      block("numbered_list_item", "One", [block("bulleted_list_item", "Inner")]),
      block("numbered_list_item", "Two", [
        block("code", { rich_text: richText("```\n  x"), language: "shell", caption: [] }),
      ]),
      block("to_do", { rich_text: richText("Done"), checked: true }),
      block("callout", "Careful", [block("paragraph", "Really.")]),
      block("column_list", {}, [block("column", {}, [block("toggle", "Why?")])]),
      table([
        ["Key", "Value"],
        ["a|b", "two\nlines"],
      ]),
      table([["no", "header"]], false),
      block("image", { ...signed, caption: richText("The network") }),
      block("bookmark", { url: "https://example.com/", caption: [] }),
      block("divider"),
      block("type_to_come", "Still read."),
    ]);
    page("A subpage", id);
    const { markdown, warning } = await read(id);
    expect(markdown.split("\n\n")).toEqual([
      "# List\\<T>",
      "## Setup",
      "Folded away.",
      "Set MAX_RETRIES with `` a`b `` ~~never~~ [here](https://www.notion.so/abc)",
      "\\# no heading\n\\```\n\\---",
      "1. One\n   - Inner\n2. Two",
      "   ````shell\n   ```\n     x\n   ````",
      "- [x] Done",
      "> Careful\n>\n> Really.",
      "Why?",
      "| Key | Value |\n| --- | --- |\n| a\\|b | two lines |",
      "|  |  |\n| --- | --- |\n| no | header |",
      "The network",
      "https://example.com/",
      "Still read.\n",
    ]);
    expect(headingsOf(markdown).map((heading) => heading.text)).toEqual(["List<T>", "Setup"]);
    expect(warning).toBeUndefined();
  });

  test("links each line to its innermost block", async () => {
    const id = page("Deploying", undefined, []);
    const item = fake.addBlock(id, block("bulleted_list_item", "Two\nlines"));
    const inner = fake.addBlock(item, block("bulleted_list_item", "Inner"));
    const cell = fake.addBlock(fake.addBlock(id, block("tab")), block("paragraph", "In a tab"));
    const { anchors, url } = await read(id);
    expect(anchors).toEqual([
      { line: 3, url: `${url}#${bare(item)}` },
      { line: 5, url: `${url}#${bare(inner)}` },
      { line: 7, url: `${url}#${bare(cell)}` },
    ]);
  });

  test("a row has its properties, with options as tags", async () => {
    const { database, dataSource } = fake.addDatabase("Tasks");
    const properties = {
      Status: property("status", { name: "Open" }),
      Points: property("number", 0),
      Empty: property("date", null),
      Project: property("relation", [{ id: page("Launch") }, { id: UNKNOWN }]),
    };
    const row = await read(fake.addPage({ title: "Ship", parent: dataSource, properties }));
    expect(row.markdown).toMatch(
      /^# Ship\n\n- Points: 0\n- Project: \[Launch]\(\S+\)\n- Status: Open\n$/,
    );
    expect(row).toMatchObject({ tags: ["Open"], ancestors: [database, dataSource] });
  });

  test("meeting notes are read through the blocks that they name", async () => {
    const summary = fake.addBlock(page("Elsewhere"), block("tab", {}, [block("quote", "Agreed.")]));
    const notes = { title: richText("Weekly"), children: { summary_block_id: summary } };
    const id = page("Notes", undefined, [block("meeting_notes", notes)]);
    expect((await read(id)).markdown).toBe("# Notes\n\nWeekly\n\n> Agreed.\n");
  });

  test("an unreadable block is reported and does not lose its page", async () => {
    const id = page("Plans", undefined, [syncedCopy(UNKNOWN)]);
    const broken = fake.addBlock(id, block("unsupported", {}, [block("paragraph", "Hidden")]));
    fake.addBlock(id, block("paragraph", "After."));
    fake.fail(broken, 400);
    const { markdown, warning } = await read(id);
    expect(markdown).toBe("# Plans\n\nAfter.\n");
    expect(warning).toContain(broken);
    expect(warning).toContain(UNKNOWN);
  });

  test("a passing fault in a block fails its page, and no other", async () => {
    const id = page("Plans");
    const toggle = fake.addBlock(id, block("toggle", "More", [block("paragraph", "Inside.")]));
    page("Other");
    fake.fail(toggle, 501);
    const source = await open();
    expect(await source.list()).toHaveLength(2);
    await expect(source.fetch(id)).rejects.toThrow(/501.*Try again later/);
  });

  test("a synced block that holds a copy of itself is read once", async () => {
    const id = page("Loop", undefined, []);
    const spec = block("synced_block", { synced_from: null }, [block("paragraph", "Once.")]);
    const original = fake.addBlock(id, spec);
    fake.addBlock(original, syncedCopy(original));
    expect((await read(id)).markdown).toBe("# Loop\n\nOnce.\n");
  });

  test("a blank page is skipped, and an untitled one is not", async () => {
    await expect(read(page("", undefined, []))).rejects.toThrow(UnindexableError);
    expect((await read(page("", undefined, "Text."))).markdown).toBe("# Untitled\n\nText.\n");
  });
});

describe("changes", () => {
  test("a second edit within the minute is seen, at once or later", async () => {
    const id = page("Rota");
    const source = await open();
    await source.sync();
    expect(await source.sync()).toBe(0);
    fake.edit(id, { content: "Second." });
    await source.sync();
    expect(source.index.get(id)!.markdown).toContain("Second.");
    fake.edit(id, { content: "Third." });
    fake.advance();
    await source.sync();
    expect(source.index.get(id)!.markdown).toContain("Third.");
    expect(await source.sync()).toBe(0);
  });

  test("a first sync reads each body once, and the next costs only the search", async () => {
    fake.pageSize = 100;
    const root = page("Home");
    const { dataSource } = fake.addDatabase("Tasks", root);
    for (let n = 0; n < 209; n++) page(`Page ${n}`, n % 2 ? root : dataSource);
    fake.advance();
    const source = await open({ roots: [root] });
    expect(await source.sync()).toBe(210);
    const bodies = fake.requests.filter(({ url }) => url.endsWith("/children?page_size=100"));
    expect(bodies).toHaveLength(210);

    fake.requests.length = 0;
    expect(await source.sync()).toBe(0);
    // Three pages of pages, one of data sources, and the root.
    expect(fake.requests).toHaveLength(5);
  });

  test("a renamed option is seen although the edit time stays", async () => {
    const properties = { Team: property("select", { name: "Ops" }) };
    const id = fake.addPage({
      title: "Row",
      parent: fake.addDatabase("Db").dataSource,
      properties,
    });
    fake.advance();
    const source = await open();
    await source.sync();
    fake.relabel(id, { Team: property("select", { name: "Platform" }) });
    await source.sync();
    expect(source.index.get(id)!.tags).toEqual(["Platform"]);
  });

  test("the copy of a synced block is cited on its own page, and is read again daily", async () => {
    const original = fake.addBlock(page("Source"), block("synced_block", { synced_from: null }));
    fake.edit(original, { content: "Old number." });
    const id = page("Contacts", undefined, []);
    const copy = fake.addBlock(id, syncedCopy(original));
    fake.advance();
    const source = await open();
    await source.sync();
    expect(source.index.get(id)!.anchors[0]!.url).toContain(`#${bare(copy)}`);
    expect(await source.sync()).toBe(0);
    fake.edit(original, { content: "New number." });
    fake.advance(24 * 60);
    await source.sync();
    expect(source.index.get(id)!.markdown).toBe("# Contacts\n\nNew number.\n");
  });

  test("a page missing from search stays until it is confirmed gone", async () => {
    const [kept, trashed, unshared] = [page("Kept"), page("Trashed"), page("Unshared")];
    fake.advance();
    const source = await open();
    await source.sync();
    fake.missingFromSearch.add(kept);
    fake.trash(trashed);
    fake.unshared.add(unshared);
    expect(await source.titles()).toEqual(["Kept"]);
    fake.fail(kept, 501);
    await expect(source.list()).rejects.toThrow("501");
  });

  test("pages and rows that search does not know yet are found from the root", async () => {
    fake.freezeSearch();
    const root = page("Home");
    page("Deep", page("In a toggle", fake.addBlock(root, block("toggle", "More"))));
    page("Row", fake.addDatabase("Tasks", root).dataSource);
    fake.fail(fake.addDatabase("A linked view", root).database, 400);
    fake.advance();
    const source = await open({ roots: [root] });
    expect(await source.titles()).toEqual(["Deep", "Home", "In a toggle", "Row"]);
    expect(await source.titles()).toHaveLength(4);
  });

  test("a partial search result is read in full", async () => {
    fake.partialInSearch.add(page("Partial"));
    expect(await (await open()).titles()).toEqual(["Partial"]);
  });

  test("what lies in or below the trash or the archive is gone", async () => {
    const [trashed, archived] = [page("Trashed"), page("Archived")];
    const { database, dataSource } = fake.addDatabase("Tasks", page("Home"));
    const below = [page("A", trashed), page("B", archived), page("Row", dataSource)];
    const source = await open();
    expect(await source.titles()).toHaveLength(6);
    fake.trash(trashed);
    fake.archive(archived);
    fake.trash(database);
    fake.trash(dataSource);
    for (const id of below) expect(await source.fetch(id)).toBeNull();
    expect(await source.titles()).toEqual(["Home"]);
  });

  test("a search or query that stops at its limit loses no page", async () => {
    const { dataSource } = fake.addDatabase("Log", page("Home"));
    for (let n = 0; n < 12; n++) {
      page(`Row ${n}`, dataSource);
      fake.advance();
    }
    fake.resultLimit = 4;
    const source = await open();
    expect((await source.titles()).filter((title) => title.startsWith("Row"))).toHaveLength(12);
    expect(await source.titles()).toContain("Home");
    expect(source.warnings[0]).toContain("stopped at its limit");

    for (let n = 0; n < 5; n++) page(`Imported ${n}`, dataSource);
    await expect(source.list()).rejects.toThrow("same minute");
  });
});

describe("roots and readers", () => {
  let company: string;
  let hr: string;
  let roots: object[];
  beforeEach(() => {
    company = page("Company", page("Outside"));
    hr = page("HR", company);
    roots = [
      { page: hr, readers: ["group:hr"] },
      { page: company, readers: ["group:staff"] },
    ];
  });

  test("readers pass down through pages, blocks and databases, and only narrow", async () => {
    const column = fake.addBlock(hr, block("column"));
    const { database, dataSource } = fake.addDatabase("Salaries", column);
    const row = page("Row", dataSource);
    const source = await open({ roots });
    expect(await source.titles()).toEqual(["Company", "HR", "Row"]);
    expect(source.index.get(company)!.access).toEqual([["group:staff"]]);
    for (const entry of [
      (await source.list()).find(({ id }) => id === row),
      await read(row, { roots }),
    ]) {
      expect(entry!.access).toEqual([["group:staff"], ["group:hr"]]);
      expect(entry!.ancestors!.slice(1)).toEqual([company, hr, column, database, dataSource]);
    }
  });

  test("a database can be a root, and is not a document", async () => {
    const { database, dataSource } = fake.addDatabase("Tasks");
    fake.missingFromSearch.add(page("Row", dataSource));
    const source = await open({ roots: [database] });
    expect(await source.titles()).toEqual(["Row"]);
    expect(await source.fetch(database)).toBeNull();
    expect(await source.fetch(dataSource)).toBeNull();
  });

  test("a move shows at once, and an out-of-date search does not undo it", async () => {
    const parent = page("Reviews", company);
    const id = page("Review", parent);
    fake.advance();
    const source = await open({ roots });
    await source.sync();
    fake.freezeSearch();
    fake.move(parent, hr);
    source.index.set(id, (await source.fetch(id))!);
    await source.sync();
    expect(source.index.get(id)!.access).toEqual([["group:staff"], ["group:hr"]]);

    fake.move(parent, undefined);
    expect(await source.fetch(id)).toBeNull();
    source.index.delete(id);
    expect(await source.titles()).not.toContain("Review");
  });

  test("a page that cannot be traced to a root is left out", async () => {
    const unshared = page("Private", hr);
    const odd = fake.addBlock(hr, block("unsupported"));
    const below = [page("Below", unshared), page("Inside", odd)];
    fake.unshared.add(unshared);
    fake.fail(odd, 400);
    const source = await open({ roots });
    expect(await source.titles()).toEqual(["Company", "HR"]);
    for (const id of below) expect(await source.fetch(id)).toBeNull();
    expect(source.warnings[0]).toContain(odd);
    expect(await (await open()).titles()).toEqual(expect.arrayContaining(["Below", "Inside"]));
  });

  test("a page borrows no word from a page with fewer readers", async () => {
    const secret = page("Layoffs", hr);
    const spec = block("synced_block", { synced_from: null }, [block("paragraph", "Forty jobs.")]);
    const original = fake.addBlock(secret, spec);
    const names = [mention(secret, "Layoffs"), text(" "), mention(company, "Company")];
    const borrower = (parent: string) =>
      fake.addPage({
        title: "News",
        parent,
        content: [syncedCopy(original), block("paragraph", names)],
        properties: {
          Link: property("relation", [{ id: secret }]),
          Note: property("rich_text", names),
          Sum: property("rollup", {
            type: "array",
            array: [property("title", richText("Layoffs"))],
          }),
        },
      });
    const wide = await read(borrower(company), { roots });
    expect(JSON.stringify(wide)).not.toMatch(/Layoffs|Forty/);
    expect(wide.markdown).toContain("[Company]");
    expect((await read(company, { roots })).markdown).not.toContain("HR");
    const narrow = await read(borrower(hr), { roots });
    expect(narrow.markdown).toMatch(/Link: \[Layoffs].*Forty jobs\.\n\n\[Layoffs]/s);
  });

  test("new readers take a borrowed title out of pages that are already indexed", async () => {
    const id = page("News", company, [block("paragraph", [mention(hr, "HR")])]);
    fake.advance();
    const before = await open({ roots: [company] });
    await before.sync();
    const after = await open({ roots });
    for (const [key, document] of before.index) after.index.set(key, document);
    expect(after.index.get(id)!.markdown).toContain("[HR]");
    await after.sync();
    expect(after.index.get(id)!.markdown).not.toContain("[HR]");
  });

  test("a root that is not shared fails, and one in the trash is reported", async () => {
    const source = await open({ roots });
    await source.check();
    fake.trash(hr);
    expect(await source.titles()).toEqual(["Company"]);
    expect(source.warnings).toEqual([expect.stringContaining(hr)]);
    fake.unshared.add(company);
    await expect(source.list()).rejects.toThrow(/not shared.*Connections/);
    await expect(source.check()).rejects.toThrow(company);
  });
});

describe("faults", () => {
  test("a connection with nothing shared is an error, not an empty workspace", async () => {
    const source = await open();
    await expect(source.list()).rejects.toThrow("No page is shared");
    await expect(source.check()).rejects.toThrow("No page is shared");
  });

  test("429 and 529 are tried again, searches too", async () => {
    page("Home");
    fake.fail("/search", 429, { times: 1 });
    fake.fail("/pages", 529, { times: 1 });
    expect(await (await open()).titles()).toEqual(["Home"]);
  });

  test("a refusal names its remedy, holds no token and prints nothing", async () => {
    const printers = (["log", "info", "warn", "error"] as const).map((to) => vi.spyOn(console, to));
    const wrong = await open({ token: "ntn_wrong" });
    const error = await wrong.check().catch((thrown) => thrown);
    expect(error.message).toMatch(/401.*Check `token`/);
    expect(JSON.stringify([error, error.stack])).not.toContain("ntn_wrong");
    fake.fail("/v1", 403);
    await expect((await open()).fetch(UNKNOWN)).rejects.toThrow("Read content");
    for (const printer of printers) expect(printer).not.toHaveBeenCalled();
    vi.restoreAllMocks();
  });

  test("a 404 that is not Notion's own does not mean that a page is gone", async () => {
    const id = page("Home");
    await expect(read(id, { apiUrl: `${fake.url}/wrong` })).rejects.toThrow("apiUrl");
    expect((await read(id, { apiUrl: `${fake.url}/v1/` })).title).toBe("Home");
  });

  test("a search whose cursor turns invalid is begun again, from its other end", async () => {
    for (let n = 0; n < 12; n++) page(`Page ${n}`);
    fake.expiringCursor = { path: "/search", after: 10, times: 1 };
    const source = await open();
    expect(await source.titles()).toHaveLength(12);
    expect(source.warnings).toEqual([]);
  });

  test("if search never reaches its end, pages are found from the roots and none is lost", async () => {
    const root = page("Home");
    const { dataSource } = fake.addDatabase("Tasks", root);
    for (let n = 0; n < 30; n++) page(`Page ${n}`, n % 2 ? root : dataSource);
    fake.advance();
    fake.expiringCursor = { path: "/search", after: 5, times: Infinity };
    const source = await open({ roots: [root] });
    expect(await source.titles()).toHaveLength(31);
    expect(await source.titles()).toHaveLength(31);
    expect(source.warnings[0]).toContain("cursor");
  });

  test("an invalid cursor never cuts a page or a database short", async () => {
    const items = Array.from({ length: 8 }, (_, n) => block("paragraph", `Step ${n}`));
    const id = page("Steps", undefined, [block("toggle", "All", items)]);
    fake.expiringCursor = { path: "/children", after: 5, times: 1 };
    expect((await read(id)).markdown).toContain("Step 7");
    fake.expiringCursor.times = Infinity;
    await expect(read(id)).rejects.toThrow(/cursor.*Try again later/);

    const { database, dataSource } = fake.addDatabase("Log");
    for (let n = 0; n < 12; n++) {
      fake.missingFromSearch.add(page(`Row ${n}`, dataSource));
      fake.advance();
    }
    fake.expiringCursor = { path: "/query", after: 5, times: Infinity };
    expect(await (await open({ roots: [database] })).titles()).toHaveLength(12);
  });

  test("a root that is not shared holds back no restriction elsewhere", async () => {
    const id = page("HR");
    const { connector } = await open({ roots: [UNKNOWN, { page: id, readers: ["group:hr"] }] });
    const seen: object[] = [];
    const listing = async () => {
      for await (const entry of connector.list(signal)) seen.push(entry);
    };
    await expect(listing()).rejects.toThrow(UNKNOWN);
    expect(seen).toMatchObject([{ id, access: [["group:hr"]] }]);
  });

  test("a repeating cursor stops the listing", async () => {
    fake.repeatsCursor = true;
    await expect((await open()).list()).rejects.toThrow("repeated a pagination cursor");
  });
});

test.skipIf(!hasShared)("every request fits the OpenAPI document", async () => {
  const root = fake.addPage({ title: "Home", editor: UNKNOWN });
  const { database, dataSource } = fake.addDatabase("Log", fake.addBlock(root, block("toggle")));
  for (let n = 0; n < 9; n++) {
    page(`Row ${n}`, dataSource);
    fake.advance();
  }
  fake.resultLimit = 7;
  await (await open({ roots: [root, database], comments: true })).sync();
  await (await open()).check();
  const paths = fake.requests.map(({ url }) => new URL(url).pathname.replace(/[\w-]{36}/, "ID"));
  expect(new Set(paths).size).toBe(9);
  const check = openApiChecker(shared("services/data/openapi/notion-2026-03-11.json"));
  // The document allows only a day here. Notion's own client sends a time, as the connector does.
  const bound = fake.requests.find(({ body }) => body?.filter?.created_time)!.body.filter;
  bound.created_time.on_or_after = bound.created_time.on_or_after.slice(0, 10);
  expect(fake.requests.flatMap(check)).toEqual([]);
});
