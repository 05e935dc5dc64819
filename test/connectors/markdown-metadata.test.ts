import { describe, expect, test } from "vitest";
import { named, open, openSource, page } from "./markdown-folder.js";

describe("front matter", () => {
  test.each([
    [
      "---\ntitle: Zoom\nlayout: page\nowner: Ada # for now\naliases:\n  - Video\nweight: 3\n---",
      "\n\n\nowner: Ada\naliases:\n  - Video\n\n",
    ],
    [
      '+++\ntitle = "Zoom"\nweight = 3\naliases = [\n  "Video"]\n[params]\nowner = "Ada"\n+++',
      '\n\n\naliases = [\n  "Video"]\n\nowner = "Ada"\n',
    ],
  ])("keeps the lines that describe the page: %j", async (block, head) => {
    expect(await page(`${block}\nText`)).toMatchObject({
      title: "Zoom",
      properties: { owner: "Ada", aliases: ["Video"], weight: "3" },
      markdown: `${head}\nText`,
      frontMatterLines: 8,
    });
  });

  test("in TOML gives dates, tags and the author", async () => {
    const text = '+++\ndate = 2025-03-04\ntags = ["net"]\nauthors = ["Ada", "Grace"]\n+++\nText';
    const updatedAt = "2025-03-04T00:00:00.000Z";
    expect(await page(text)).toMatchObject({ updatedAt, tags: ["net"], author: "Ada, Grace" });
  });
});

test.each([
  ["Kept for a month.\n\n#ops/storage #备份", ["ops/storage", "备份"]],
  ["---\ntags: [a]\n---\nThis is #urgent and #a", ["a", "urgent"]],
  ["# Title\n\nSee #123, #fff, `#code`, [#x](#y), a#b and \\#c.\n\n```\n#!/bin/sh\n#d\n```", []],
  ["Ask in #help, or on Slack: #ops", []],
])("the tags of %j", async (text, tags) => {
  expect((await page(text)).tags).toEqual(tags);
});

test.each([
  ["Book <em>before</em> you travel", "Book before you travel"],
  ["Printers &amp; scanners", "Printers & scanners"],
  ["Using List<T> with *.csv and __init__", "Using List<T> with *.csv and __init__"],
])("the title %s is shown as %s", async (written, shown) => {
  expect((await page(`---\ntitle: ${written}\n---\nText.`)).title).toBe(shown);
});

test("what is commented out gives no title, anchor or tag", async () => {
  const text = "{% comment %}\n# Old\n{% endcomment %}\n\n# New {#top}\n\n%% #secret %%\n\n## Old";
  const { fetch } = await open({ "a.md": text }, { dialect: "obsidian" });
  const { title, anchors, tags } = (await fetch("a.md"))!;
  expect({ title, tags }).toEqual({ title: "New", tags: [] });
  expect(anchors.map(({ line, url }) => `${line} ${url.split("#")[1]}`)).toEqual([
    "5 top",
    "9 old",
  ]);
});

test("in a vault every #word is a tag", async () => {
  const { fetch } = await open({ ".obsidian/app.json": "{}", "a.md": "Filed in #help." });
  expect((await fetch("a.md"))!.tags).toEqual(["help"]);
});

test("links that only a site generator or Obsidian sees", async () => {
  const text = '---\nup: "[[Tools]]"\n---\n[a]({{< relref "vpn.md" >}}) [b]({% link it/zoom.md %})';
  expect((await page(text)).links).toEqual(["vpn.md", "/it/zoom.md", "[[Tools]]"]);
});

test("outdated marks pages, and its change has only them read again", async () => {
  const { path, documents } = await open(named("a.md", "old/deep/b.md"));
  const before = await documents();
  const after = await (await openSource({ path, outdated: "OLD" })).documents();
  expect(after["a.md"]).toEqual(before["a.md"]);
  expect(after["old/deep/b.md"]).toMatchObject({ outdated: true, path: ["old", "deep"] });
  expect(after["old/deep/b.md"]!.version).not.toBe(before["old/deep/b.md"]!.version);
});

test.each([
  ["tools/zoom.md", "", "tools/zoom/", "tools/zoom.html"],
  ["tools/zoom.html.md", "", "tools/zoom/", "tools/zoom.html"],
  ["tools/index.md", "", "tools/", "tools/"],
  ["tools/_index.md", "", "tools/", "tools/"],
  ["README.md", "", "", ""],
  ["tools/a (b).md", "", "tools/a%20%28b%29/", "tools/a%20%28b%29.html"],
  ["tools/zoom.md", "slug: video", "tools/video/", "tools/video.html"],
  ["tools/zoom/index.md", "slug: video", "tools/video/", "tools/video.html"],
  ["tools/zoom.md", "slug: /video", "video/", "video.html"],
  ["intro.md", "slug: /", "", ""],
  ["tools/zoom.md", "permalink: /a%20b/", "a%20b/", "a%20b/"],
  ["tools/zoom.md", "url: ../../video.html", "video.html", "video.html"],
  ["tools/zoom.md", "url: https://zoom.example/", "tools/zoom/", "tools/zoom.html"],
  ["tools/zoom.md", "permalink: /:title/", "tools/zoom/", "tools/zoom.html"],
  ["tools/zoom.txt", "", "tools/zoom.txt", "tools/zoom.txt"],
])("%s with %j is published at %j or %j", async (id, field, site, html) => {
  const url = "https://example.com/docs";
  const { path } = await open({ [id]: `---\n${field}\n---\n## Keys {#rotate}` });
  for (const [urlStyle, expected] of Object.entries({ site, html })) {
    const { anchors } = (await (await openSource({ path, url, urlStyle })).fetch(id))!;
    expect(anchors).toEqual([{ line: 4, url: `${url}/${expected}#rotate` }]);
  }
});
