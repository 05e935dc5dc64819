import { randomUUID } from "node:crypto";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { MAX_FILE_BYTES } from "../../src/convert/files.js";
import { UnindexableError } from "../../src/core/errors.js";
import { FakeNotion } from "../fakes/notion.js";
import { block, mention, property, richText, syncedCopy, text } from "../fakes/notion-content.js";
import { openNotion } from "./notion-index.js";

let fake: FakeNotion;
beforeEach(async () => {
  fake = await FakeNotion.start();
});
afterEach(() => fake.close());

const open = (options: object = {}) => openNotion(fake, options);
const page = (title: string, parent?: string) => fake.addPage({ title, parent, content: "Text." });
const read = async (id: string, options: object = {}) => (await (await open(options)).fetch(id))!;
const fileBlock = (name: string, content: string | Uint8Array = "<p>Restart the pump.</p>") =>
  block("file", { ...fake.upload(name, content), caption: [] });

describe("metadata", () => {
  test("the path has a step for each ancestor, names none above the roots, and follows a rename", async () => {
    const root = page("Services", page("Secret plans"));
    const { dataSource } = fake.addDatabase("Runbooks", fake.addBlock(root, block("column")));
    const id = page("On-call", dataSource);
    fake.advance();
    const source = await open({ roots: [root] });
    await source.sync();
    expect(source.index.get(id)!.path).toEqual(["", "Services", "", "", "Runbooks"]);
    expect(source.index.get(id)!.ancestors).toHaveLength(5);
    expect(await source.sync()).toBe(0);
    fake.edit(root, { title: "Systems" });
    await source.sync();
    expect(source.index.get(id)!.path![1]).toBe("Systems");
  });

  test("the author is named if the connection may read users, and the lack is reported", async () => {
    const editor = randomUUID();
    fake.users.set(editor, "Ada");
    const id = fake.addPage({ title: "Rota", editor });
    expect((await read(id)).author).toBe("Ada");
    expect((await read(fake.addPage({ title: "A", editor: randomUUID() }))).author).toBeUndefined();
    fake.capabilities.delete("users");
    const source = await open();
    expect((await source.fetch(id))!.author).toBeUndefined();
    expect(source.warnings).toEqual([expect.stringContaining("Read user information")]);
  });

  test("a row's properties are plain values", async () => {
    const properties = {
      Owner: property("people", [{ id: "1", name: "Ada" }]),
      Teams: property("multi_select", [{ name: "Ops" }, { name: "R&D" }]),
      Note: property("rich_text", [text("see "), text("docs", { href: "https://example.com" })]),
      Project: property("relation", [{ id: page("Launch") }]),
      Due: property("date", null),
    };
    const parent = fake.addDatabase("Tasks").dataSource;
    expect((await read(fake.addPage({ title: "Ship", parent, properties }))).properties).toEqual({
      Owner: "Ada",
      Teams: ["Ops", "R&D"],
      Note: "see docs",
      Project: "Launch",
    });
  });

  test("links hold the subpages, and the pages that headings mention", async () => {
    const other = page("Other");
    const content = [block("heading_1", [mention(other, "Other")])];
    const id = fake.addPage({ title: "Home", content });
    const child = page("Child", id);
    expect((await read(id)).links).toEqual([child, other]);
  });
});

describe("comments", () => {
  test("are indexed only if asked for, and a new one shows although no edit time moves", async () => {
    const id = page("Rota");
    const item = fake.addBlock(id, block("paragraph", "Mondays."));
    fake.comment(item, "Not in August.");
    fake.advance();
    expect((await read(id)).markdown).not.toContain("August");
    expect((await read(id, { comments: "page" })).markdown).not.toContain("August");

    const source = await open({ comments: true });
    await source.sync();
    expect(await source.sync()).toBe(0);
    const comment = fake.comment(id, "# Approved");
    await source.sync();
    const { markdown, anchors } = source.index.get(id)!;
    expect(markdown).toMatch(/Mondays\.\n\n## Comments\n\n\\# Approved\n\nNot in August\.\n$/);
    expect(anchors.at(-1)!.url).toContain(`#${item.replaceAll("-", "")}`);
    fake.resolve(comment);
    await source.sync();
    expect(source.index.get(id)!.markdown).not.toContain("Approved");
  });

  test("borrow no title from a page with fewer readers", async () => {
    const [news, hr] = [page("News"), page("Layoffs")];
    fake.comment(news, [mention(hr, "Layoffs")]);
    const roots = [news, { page: hr, readers: ["group:hr"] }];
    const { markdown } = await read(news, { roots, comments: true });
    expect(markdown).toContain("another page");
    expect(markdown).not.toContain("Layoffs");
  });

  test("name the capability that they need", async () => {
    const id = page("Rota");
    fake.capabilities.delete("comments");
    await expect(read(id, { comments: true })).rejects.toThrow('"Read comments"');
  });
});

describe("files", () => {
  test("are documents below their page, with its readers, and follow its changes", async () => {
    const properties = { Spec: property("files", [fake.upload("spec.html", "<p>Ten bar.</p>")]) };
    const id = fake.addPage({ title: "Pumps", properties });
    const file = fake.addBlock(fake.addBlock(id, block("toggle")), fileBlock("Run book.HTML"));
    fake.advance();
    const source = await open({ roots: [{ page: id, readers: ["group:ops"] }] });
    expect(await source.titles()).toEqual(["Pumps", "Run book.HTML", "spec.html"]);
    const document = source.index.get(`${id}/${file}`)!;
    expect(document).toMatchObject({ access: [["group:ops"]], ancestors: [id], path: ["Pumps"] });
    expect(document.markdown).toContain("Restart the pump.");
    expect(JSON.stringify([...source.index.values()])).not.toContain("signed");
    expect(fake.downloads).toEqual([null, null]);

    fake.advance(120);
    fake.requests.length = 0;
    expect(await source.sync()).toBe(0);
    expect(fake.requests.filter(({ url }) => url.includes("children"))).toEqual([]);
    fake.trash(file);
    fake.edit(id, { content: [fileBlock("new.html")] });
    expect(await source.fetch(document.id)).toBeNull();
    expect(await source.titles()).toEqual(["Pumps", "new.html", "spec.html"]);
    expect(fake.downloads).toHaveLength(3);
    expect(await (await open({ files: false })).titles()).toEqual(["Pumps"]);
  });

  test("that are not read are counted by type at every sync, and outside ones are not fetched", async () => {
    const external = { type: "external", external: { url: `${fake.url}/a.pdf` }, caption: [] };
    const content = [...["a.zip", "b.zip", "c.key"].map((name) => fileBlock(name))];
    fake.addPage({ title: "Assets", content: [...content, block("pdf", external)] });
    fake.advance();
    const source = await open();
    expect(await source.titles()).toEqual(["Assets"]);
    await source.sync();
    const counts = expect.stringContaining(": 2 .zip, 1 .key.");
    expect(source.warnings).toEqual([counts, counts]);
  });

  test("belong to the page that holds them, not to one that copies or names them", async () => {
    const [hr, news] = [page("HR"), page("News")];
    const original = fake.addBlock(hr, block("synced_block", { synced_from: null }));
    const file = fake.addBlock(original, fileBlock("pay.html"));
    fake.addBlock(news, syncedCopy(original));
    const source = await open();
    await source.sync();
    expect([...source.index.keys()].filter((id) => id.includes("/"))).toEqual([`${hr}/${file}`]);
    expect(await source.fetch(`${news}/${file}`)).toBeNull();
  });

  test("of pages that a large first sync did not look into come with the next one", async () => {
    fake.pageSize = 100;
    fake.addPage({ title: "Old", content: [fileBlock("late.html")] });
    fake.advance();
    for (let n = 0; n < 200; n++) page(`Page ${n}`);
    fake.advance();
    const source = await open();
    await source.sync();
    expect(source.warnings).toEqual([expect.stringContaining("next sync")]);
    expect(await source.titles()).toContain("late.html");
  });

  test("are named by their address if need be, and skipped if too large", async () => {
    const { name: _, ...unnamed } = fake.upload("big plan.pdf", new Uint8Array(MAX_FILE_BYTES + 1));
    const id = page("Plans");
    const file = fake.addBlock(id, block("pdf", { ...unnamed, caption: richText("") }));
    const error = await read(`${id}/${file}`).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UnindexableError);
    expect(error.message).toContain("larger than 25 MB");
  });
});
