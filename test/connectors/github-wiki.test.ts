import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { addressesOf } from "../../connectors/github-wiki/addresses.js";
import githubWiki from "../../connectors/github-wiki/index.js";
import { Links } from "../../connectors/github-wiki/links.js";
import { UnindexableError } from "../../src/core/errors.js";
import { collect } from "../../src/kit/paginate.js";
import { fakeGitHub } from "../fakes/github.js";
import { type Changes, wikiRepository } from "../fakes/github-repository.js";
import { tempDir } from "../support/files.js";
import { connect, connectorContract, signal } from "./contract.js";

connectorContract("github-wiki", async () => {
  const github = await fakeGitHub();
  return {
    connector: await connect(githubWiki, { ...github.options, webhookSecret: undefined }),
    write(title, text) {
      const path = `${title.replaceAll(" ", "-")}.md`;
      github.commit({ [path]: `## About\n\n${text}\n` });
      return path;
    },
    remove: (id) => github.commit({ [id]: null }),
    breakDown() {
      github.state.token = "another";
    },
    close: github.close,
  };
});

const WIKI = "https://github.com/acme/platform/wiki";

/** Read from a local mirror: `repo` only shapes the links. */
async function localWiki(files: Changes, date?: string) {
  const baseDir = tempDir();
  const { commit } = wikiRepository(join(baseDir, "wiki.git"), "main");
  commit(files, { date });
  const options = { repo: "acme/platform", remote: "wiki.git" };
  const connector = await connect(githubWiki, options, { baseDir });
  const list = () => collect(connector.list(signal));
  async function documents() {
    const fetched = (await list()).map((entry) => connector.fetch(entry.id, signal, entry));
    return Object.fromEntries((await Promise.all(fetched)).map((one) => [one!.id, one!]));
  }
  return { connector, commit, list, documents };
}

describe("pages", () => {
  test("take their title and URL from the file's name", async () => {
    const pages = [
      ["Road‐2021‐2022.md", "Road-2021-2022", "Road%E2%80%902021%E2%80%902022"],
      ["[WIP]-Design-Checklist.md", "[WIP] Design Checklist", "%5BWIP%5D-Design-Checklist"],
      ["Server-(tsserver).md", "Server (tsserver)", "Server-%28tsserver%29"],
      ["What's-new.markdown", "What's new", "What%27s-new"],
      ["说明.md", "说明", "%E8%AF%B4%E6%98%8E"],
      ["guide/deep/Set-up-v1.2.md", "Set up v1.2", "Set-up-v1.2"],
      ['How to: "C#"?.md', 'How to: "C#"?', "How-to%3A-%22C%23%22%3F"],
      ["--output=x.md", "output=x", "--output%3Dx"],
    ];
    const wiki = await localWiki(Object.fromEntries(pages.map(([path]) => [path, "Text."])));
    const documents = await wiki.documents();
    for (const [path, title, name] of pages) {
      expect(documents[path!]).toMatchObject({ title, url: `${WIKI}/${name}` });
    }
  });

  test("leave out sidebars, footers, other files and symbolic links", async () => {
    const wiki = await localWiki({
      "Home.md": "Welcome.",
      "_Sidebar.md": "Menu",
      "guide/_Footer.textile": "Foot",
      "_Header.md": "Head",
      "logo.png": new Uint8Array([0x89, 0]),
      "Alias.md": { link: "Home.md" },
    });
    expect(Object.keys(await wiki.documents())).toEqual(["Home.md"]);
    expect(await wiki.connector.fetch("_Sidebar.md", signal)).toBeNull();
  });

  test("link to headings in Markdown, and keep other markups as they are", async () => {
    const mediawiki = "== Steps ==\n# See [[Home|the start]]\n";
    const wiki = await localWiki({
      "Home.md": "\uFEFFIntro\r\n\r\n## See [[Old]]\r\n",
      "Old.mediawiki": mediawiki,
    });
    expect(await wiki.documents()).toMatchObject({
      "Home.md": {
        markdown: `Intro\n\n## See [Old](${WIKI}/Old)\n`,
        anchors: [{ line: 3, url: `${WIKI}/Home#see-old` }],
      },
      "Old.mediawiki": { markdown: mediawiki, anchors: [] },
    });
  });

  test("in reStructuredText are cited by heading", async () => {
    const wiki = await localWiki({ "Pager.rest": "Pager duty\n==========\n\nIt rotates.\n" });
    const { markdown, anchors } = (await wiki.documents())["Pager.rest"]!;
    expect(markdown).toMatch(/^# Pager duty\n+It rotates/);
    expect(anchors).toEqual([{ line: 1, url: `${WIKI}/Pager#pager-duty` }]);
  });

  test("carry their folders, last author, front matter and links", async () => {
    const wiki = await localWiki({ "Home.md": "Welcome.", "Old.mediawiki": "[[Set up|steps]]" });
    const text = "---\nowner: Ada\ntags: [ops]\nreaders: group:hr\n---\n## Keys {#keys}\n[[Home]]";
    wiki.commit({ "guide/Set-up.md": text }, { author: "Grace" });
    expect(await wiki.documents()).toMatchObject({
      "Home.md": { path: [], author: "Wiki" },
      "Old.mediawiki": { links: ["guide/Set-up.md"] },
      "guide/Set-up.md": {
        path: ["guide"],
        author: "Grace",
        tags: ["ops"],
        properties: { owner: "Ada" },
        markdown: `\nowner: Ada\ntags: [ops]\n\n\n## Keys {#keys}\n[Home](${WIKI}/Home)`,
        anchors: [{ line: 6, url: `${WIKI}/Set-up#keys-keys` }],
        warning: expect.stringContaining("readers in its front matter have no effect"),
      },
    });
  });

  test("without text to index say why", async () => {
    const wiki = await localWiki({
      "Empty.md": "",
      "Binary.md": new Uint8Array([1, 0, 2]),
      "Huge.md": "x".repeat(5 * 2 ** 20 + 1),
    });
    const reasons = [/not text/, /empty/, /over 5 MB/];
    const entries = await wiki.list();
    expect(entries).toHaveLength(3);
    for (const [index, entry] of entries.entries()) {
      const fetching = wiki.connector.fetch(entry.id, signal, entry);
      await expect(fetching).rejects.toThrow(UnindexableError);
      await expect(fetching).rejects.toThrow(reasons[index]);
    }
  });

  test("that share a URL are both kept, with a warning", async () => {
    const wiki = await localWiki({ "a/Setup.md": "One.", "b/Setup.md": "Two." });
    expect(await wiki.list()).toMatchObject([
      { id: "a/Setup.md", warning: expect.stringContaining("b/Setup.md") },
      { id: "b/Setup.md", warning: expect.stringContaining("a/Setup.md") },
    ]);
  });

  test("are dated by the last commit that touched them, through merges and renames", async () => {
    const wiki = await localWiki({ "旧.md": "1", "B.md": "2", "C.md": "3" }, "2020-01-01");
    wiki.commit({ "Side.md": "4" }, { date: "2021-01-01", branch: "side", from: "main" });
    wiki.commit({ "B.md": "5" }, { date: "2022-01-01" });
    wiki.commit({ "Side.md": "4", "Merged.md": "6" }, { date: "2023-01-01", merge: "side" });
    wiki.commit({ "C.md": null, "D.md": "3" }, { date: "2024-01-01" });
    async function years() {
      const documents = Object.values(await wiki.documents());
      return Object.fromEntries(documents.map((one) => [one.title, +one.updatedAt.slice(0, 4)]));
    }
    const expected = { 旧: 2020, Side: 2021, B: 2022, Merged: 2023, D: 2020 };
    expect(await years()).toEqual(expected);
    wiki.commit({ "B.md": "7" }, { date: "2025-01-01" });
    expect(await years()).toEqual({ ...expected, B: 2025 });
  });

  test("follow a force-push, and keep the version of what it left alone", async () => {
    const wiki = await localWiki({ "Home.md": "Welcome.", "Old.md": "Old." });
    const before = await wiki.documents();
    wiki.commit({ "Home.md": "Welcome.", "New.md": "New." }, { orphan: true });
    const after = await wiki.documents();
    expect(Object.keys(after)).toEqual(["Home.md", "New.md"]);
    expect(after["Home.md"]!.version).toBe(before["Home.md"]!.version);
  });

  test("get a new version when another page changes where their links lead", async () => {
    const wiki = await localWiki({ "Home.md": "[[Setup|read this]]", "Other.md": "[[Home]]" });
    const before = await wiki.documents();
    wiki.commit({ "Setup.md": "Steps." });
    const after = await wiki.documents();
    expect(after["Home.md"]!.markdown).toBe(`[read this](${WIKI}/Setup)`);
    expect(after["Home.md"]!.version).not.toBe(before["Home.md"]!.version);
    expect(after["Other.md"]!.version).toBe(before["Other.md"]!.version);
  });
});

describe("[[links]]", () => {
  const links = new Links("w", ["Home", "Set-up", "On‐call", "C#-style"]);

  test.each([
    ["[[Set up]] or [[set-UP]]", "[Set up](w/Set-up) or [set-UP](w/Set-up)"],
    ["[[Home|Set up]]", "[Home](w/Set-up)"],
    ["[[Set up|how to start]]", "[how to start](w/Set-up)"],
    ["[[text|No such page]]", "[text](w/No-such-page)"],
    ["[[On-call]]", "[On-call](w/On%E2%80%90call)"],
    ["[[C# style]]", "[C# style](w/C%23-style)"],
    ["[[there|guide/Set up#First Step]]", "[there](w/Set-up#first-step)"],
    ["[[below|#notes]]", "[below](#notes)"],
    ["[[site|https://example.com/a_(b)]]", "[site](https://example.com/a_%28b%29)"],
    ["[[/img/a b.png|width=9|alt=Plan]]", "![Plan](w/img/a%20b.png)"],
    ["| a |\n|---|\n| [[go\\|Home]] |", "| a |\n|---|\n| [go](w/Home) |"],
    ["- a ` tick\n- [[Home]] ` tick", "- a ` tick\n- [Home](w/Home) ` tick"],
    ["```\n[[a]]\n```\n[[Home]]\n\n", "```\n[[a]]\n```\n[Home](w/Home)\n\n"],
  ])("rewrites %j", (markdown, expected) => {
    expect(links.rewrite(markdown)).toBe(expected);
  });

  test.each([
    "`[[Home]]` and ``a ` [[Home]]`` and `a\n[[Home]]` and <code>[[Home]]</code>",
    "- item\n\n  ~~~sh\n  if [[ -f x ]]\n\n  [[Home]]\n  ~~~\n",
    "    [[Home]]",
    "<pre>\n\n[[Home]]\n</pre>",
    "[[1]](https://example.com) \\[[Home]] [[_TOC_]] [[ ]] [[two\nlines]] [[1], [2]]",
  ])("leaves %j alone", (markdown) => {
    expect(links.rewrite(markdown)).toBe(markdown);
  });
});

describe("options", () => {
  const repo = "acme/platform";
  const at = (apiUrl: string) => ({ apiUrl, repo });
  const repository = at("https://api.github.com");

  test.each([
    [{ repo }, { remote: `https://github.com/${repo}.wiki.git`, pages: WIKI, repository }],
    [
      { repo, url: "https://git.example.com/" },
      { repository: at("https://git.example.com/api/v3"), direct: true },
    ],
    [{ repo, url: "https://acme.ghe.com" }, { repository: at("https://api.acme.ghe.com") }],
    [{ repo, apiUrl: "https://example.com/v3/" }, { repository: at("https://example.com/v3") }],
    [{ remote: `https://github.com/${repo}.wiki.git` }, { pages: WIKI, repository, direct: true }],
    [{ remote: `git@github.com:${repo}.wiki.git` }, { pages: WIKI, repository, direct: false }],
    [{ remote: "https://example.com/docs.git" }, { pages: "https://example.com/docs" }],
    [
      { repo, remote: "https://mirror.example.com/wiki.git" },
      { pages: WIKI, direct: false },
    ],
    [{ remote: "--wiki" }, { remote: "/base/--wiki", pages: pathToFileURL("/base/--wiki").href }],
  ])("%j gives its addresses", (options, expected) => {
    expect(addressesOf(options, "/base")).toMatchObject(expected);
  });

  test.each([
    [{}, /set repo/],
    [{ repo: "https://github.com/acme/platform" }, /OWNER\/NAME/],
    [{ repo: "acme/.." }, /OWNER\/NAME/],
    [{ repo: "acme/platform.wiki" }, /leave out/],
    [{ remote: "https://hunter2@example.com/wiki.git" }, /set token instead/],
    [{ repo, url: "https://me:hunter2@example.com" }, /set token instead/],
    [{ repo, url: "example.com" }, /write an address/],
    [{ repo, token: "hunter2\nHost: x" }, /one word/],
    [{ repo, appId: 7 }, /needs the App's private key/],
    [{ repo, privateKey: "hunter2" }, /needs the App's id/],
    [{ repo, appId: 7, privateKey: "hunter2", token: "hunter2" }, /either token/],
    [{ repo, branch: "main" }, /branch/],
  ])("%j is refused", (options, remedy) => {
    const message = githubWiki.options.safeParse(options).error?.message;
    expect(message).toMatch(remedy);
    expect(message).not.toContain("hunter2");
  });
});
