import { createHmac } from "node:crypto";
import { readFileSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { unzipSync } from "fflate";
import { describe, expect, test } from "vitest";
import markdown from "../../connectors/markdown/index.js";
import { collect } from "../../src/kit/paginate.js";
import { tempDir, writeFiles } from "../support/files.js";
import { hasShared, shared } from "../support/shared.js";
import { connect, connectorContract, signal } from "./contract.js";
import { named, open, page } from "./markdown-folder.js";

connectorContract("markdown", async () => {
  const { path, connector } = await open({});
  return {
    connector,
    write(title, text) {
      writeFiles(path, { [`${title}.md`]: `# ${title}\n\n${text}\n` });
      return `${title}.md`;
    },
    remove: (id) => rmSync(join(path, id)),
    breakDown: () => rmSync(path, { recursive: true }),
  };
});

describe("choosing files", () => {
  test("any name works, and its link leads back to the file", async () => {
    const names = ["a_b.md", "a-b.md", "a b.md", '[1] (it\'s) "#50%"?.MD', "发布/🚀.Markdown"];
    const { path, ids, fetch } = await open(named(...names, "x.mdx", "x.TXT", "a\nb.md"));
    expect(await ids()).toHaveLength(8);
    for (const id of await ids())
      expect(fileURLToPath((await fetch(id))!.url)).toBe(join(path, id));
  });

  test("fetch refuses whatever the listing leaves out", async () => {
    const hidden = [".git/a.md", "docs/.a.md", "docs/node_modules/a.md", "docs/~$a.docx"];
    const others = ["docs/a.png", "docs/drafts/a.md", "docs/b.old.md", "other/a.md"];
    const { path, ids, fetch } = await open(
      named("docs/a.md", "docs/d.md/a.png", ...hidden, ...others),
      {
        include: ["./docs/", ".git"],
        exclude: ["docs/drafts", "**/*.old.md"],
      },
    );
    const outside = tempDir(named("secret.md"));
    symlinkSync(outside, join(path, "docs/out"));
    symlinkSync(join(outside, "secret.md"), join(path, "docs/out.md"));
    symlinkSync(join(path, "other/a.md"), join(path, "docs/in.md"));
    symlinkSync(join(path, "docs"), join(path, "docs/loop"));
    const links = ["docs/out/secret.md", "docs/out.md", "docs/in.md", "docs/loop/a.md"];
    const spellings = ["docs/../docs/a.md", "docs//a.md", "/docs/a.md", "docs/a\0.md", "docs/d.md"];

    expect(await ids()).toEqual(["docs/a.md"]);
    for (const id of [...hidden, ...others, ...links, ...spellings]) {
      expect(await fetch(id), id).toBeNull();
    }
  });

  test("the folder itself may be a link, a relative path, or inside a hidden one", async () => {
    const baseDir = tempDir(named(".releases/1/a.md"));
    symlinkSync(join(baseDir, ".releases/1"), join(baseDir, "current"));
    const connector = await connect(markdown, { path: "current" }, { baseDir });
    expect(await collect(connector.list(signal))).toMatchObject([{ id: "a.md" }]);
    expect(await connector.fetch("a.md", signal)).toMatchObject({ title: "a" });
  });

  test("check reports a folder with nothing to index", async () => {
    const { connector } = await open(named("a.png"));
    await expect(connector.check!(signal)).rejects.toThrow(/Check path, include and exclude/);
  });

  test.each([
    { exclude: ["!keep"] },
    { include: ["../up"] },
    { include: [] },
    { folders: { "hr\\pay": "group:hr" } },
    { folders: { hr: null } },
    { url: "docs.example.com" },
    { exlude: [] },
    { path: undefined },
    { urlStyle: "site" },
    { extensions: { erb: "markdown" } },
    { extensions: { ".erb": "ruby" } },
    { branch: "main" },
    { remote: "https://me:hunter2@example.com/docs.git" },
    { remote: "docs.git", path: "../up" },
    { remote: "docs.git", branch: "--upload-pack=x" },
    { remote: "docs.git", branch: "a:b" },
  ])("refuses the options %j", (options) => {
    expect(markdown.options.safeParse({ path: ".", ...options }).success).toBe(false);
  });
});

describe("pages", () => {
  test("the version follows the content and the url, not the clock", async () => {
    const { path, list } = await open({ "a.md": "one" });
    const before = await list();
    utimesSync(join(path, "a.md"), 1000, 1000);
    expect(await list()).toEqual(before);
    const moved = await connect(markdown, { path, url: "https://docs.example.com" });
    expect(await collect(moved.list(signal))).not.toEqual(before);
    writeFiles(path, { "a.md": "two" });
    utimesSync(join(path, "a.md"), 1000, 1000);
    expect(await list()).not.toEqual(before);
  });

  test("keeps line numbers through a BOM, CRLF and front matter", async () => {
    const text = "\uFEFF---\ntitle: 1.10\ntags: [ops, 2024]\ndate: 2024-02-01\n---\n# Go!\n## Go\n";
    const files = { "ops/a b.md": text.replaceAll("\n", "\r\n") };
    const { fetch } = await open(files, { url: "https://example.com/docs" });
    expect(await fetch("ops/a b.md")).toMatchObject({
      title: "1.10",
      tags: ["ops", "2024"],
      updatedAt: "2024-02-01T00:00:00.000Z",
      markdown: "\n\ntags: [ops, 2024]\n\n\n# Go!\n## Go\n",
      anchors: [
        { line: 6, url: "https://example.com/docs/ops/a%20b.md#go" },
        { line: 7, url: "https://example.com/docs/ops/a%20b.md#go-1" },
      ],
    });
  });

  test.each([
    ["```\n# comment\n```\n## Two\n# The *one*", { title: "The one" }],
    ["## Two", { title: "a" }],
    ["---\nTitle: T\nTags: a, b\n---\nx", { title: "T", tags: ["a", "b"] }],
    ["---\ntitle: null\n---\nx", { title: "a" }],
    ["---\ndate: 2024-02-01 09:00:00 +0100\n---\nx", { updatedAt: "2024-02-01T08:00:00.000Z" }],
    ["---\ndate: 01/02/2024\n---\nx", { warning: expect.stringContaining("01/02/2024") }],
    ["---\n# Between rules\n---\nx", { title: "Between rules" }],
  ])("reads %j", async (text, expected) => {
    expect(await page(text)).toMatchObject(expected);
  });

  test.each(["---\ntitle: a: b\n---\nText", "---\ntitle: a\nText", "+++\ntitle = 'a\n+++\nText"])(
    "broken front matter keeps the page: %j",
    async (text) => {
      const warning = expect.stringContaining("front matter");
      expect(await page(text)).toMatchObject({ markdown: text, access: [], warning });
    },
  );

  test.each([
    ["a.md", "", /empty/],
    ["a.md", "---\ntitle: a\n---\n \n", /no text/],
    ["a.md", "<!-- Only a comment. -->", /no text/],
    ["a.md", Buffer.from([0x61, 0, 0, 0, 1, 2]), /UTF-8/],
    ["a.pdf", "Text", /broken/],
  ])("says why %s has no text (%#)", async (id, content, reason) => {
    const { ids, fetch } = await open({ [id]: content });
    expect(await ids()).toEqual([id]);
    const message = expect.stringMatching(reason);
    await expect(fetch(id)).rejects.toMatchObject({ name: "UnindexableError", message });
  });
});

describe("webhook", () => {
  async function deliver(body: string, key = "secret") {
    const { connector } = await open({}, { webhookSecret: "secret" });
    const digest = createHmac("sha256", key).update(body).digest("hex");
    const headers = { "x-hub-signature-256": `sha256=${digest}` };
    return connector.webhook!(new Request("http://127.0.0.1/", { method: "POST", headers, body }));
  }

  test.each([
    ['{"paths": ["./ops/a.md", "ops/a.md", "b.pdf"]}', ["ops/a.md", "b.pdf"]],
    ['{"paths": ["a.md", "ops"]}', "everything"],
    ['{"ref": "refs/heads/main"}', "everything"],
    ["", "everything"],
  ])("reads %j", async (body, hint) => {
    expect(await deliver(body)).toEqual(hint);
  });

  test("refuses a wrong signature and a malformed body", async () => {
    await expect(deliver("{}", "guess")).rejects.toMatchObject({ status: 401 });
    await expect(deliver('{"paths": "a.md"}')).rejects.toMatchObject({ status: 400 });
    await expect(deliver('{"paths": [')).rejects.toMatchObject({ status: 400 });
  });
});

describe.skipIf(!hasShared)("real exports", () => {
  test("Confluence, as HTML", async () => {
    const path = shared("services/data/confluence/exports/html-meridius");
    const connector = await connect(markdown, { path });
    const document = (await connector.fetch("9273380.html", signal))!;
    expect(document.title).toBe("Zprovoznění");
    expect(document.markdown).toMatch(/^## Předpoklady\n.*restartovat tomcat$/s);
    expect(decodeURI(document.anchors[1]!.url)).toMatch(/#Zprovoznění-Postup$/);
    await expect(connector.fetch("index.html", signal)).rejects.toThrow(/table of contents/);
  });

  test.each([
    ["markdown-2026-08.zip", "Project Planner", "Publish my first book"],
    ["html-testspace.zip", "Block Reference", "- [ ] This is a todo-list item."],
  ])("Notion, %s", async (archive, title, text) => {
    const outer = unzipSync(readFileSync(shared("services/data/notion/exports", archive)));
    const inner = unzipSync(Object.values(outer)[0]!, {
      filter: ({ name }) => !name.endsWith("/"),
    });
    const { ids, fetch } = await open(inner);
    const documents = [];
    for (const id of await ids()) {
      if (id.endsWith("/index.html")) await expect(fetch(id)).rejects.toThrow(/table of contents/);
      else documents.push((await fetch(id))!);
    }
    expect(documents.find((one) => one.title === title)!.markdown).toContain(text);
    expect(documents.filter((one) => /[0-9a-f]{32}/.test(one.title))).toEqual([]);
  });
});
