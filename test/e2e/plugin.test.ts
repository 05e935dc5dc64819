import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/files.js";
import { atEnd, kb, project, ROOT } from "../support/kb.js";
import { listen } from "../support/loopback.js";

const EXAMPLE = /```js\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/plugins.md"), "utf8"))![1]!;

test.each([
  ["./faq.mjs", { "faq.mjs": EXAMPLE }],
  [
    "kb-faq",
    {
      "node_modules/kb-faq/package.json": '{"type": "module", "exports": "./a.js"}',
      "node_modules/kb-faq/a.js": EXAMPLE,
    },
  ],
])("the manual's example works as %s", async (type, files) => {
  const common = { updated: "2026-01-01T00:00:00Z", link: "https://help.example.com/a" };
  const articles = [
    { ...common, id: 1, title: "Parking", html: "<h2>Bikes</h2><p>Bicycles go in the cellar.</p>" },
    { ...common, id: 2, title: "Pay", html: "<p>Bicycle couriers earn more.</p>", team: "hr" },
  ];
  const api = await listen((request) => {
    if (request.headers.get("authorization") !== "Bearer t")
      return new Response("", { status: 401 });
    const { pathname, search } = new URL(request.url);
    if (pathname !== "/articles") return Response.json(articles[Number(pathname.at(-1)) - 1]);
    return Response.json(
      search ? { items: [articles[1]] } : { items: [articles[0]], next: `${request.url}?2` },
    );
  });
  atEnd(api.close);
  const place = project(
    {},
    { rerank: false, sources: { faq: { type, url: api.url, token: "t" } } },
  );
  writeFiles(place.dir, files);

  expect((await kb(place, "sync")).stdout).toContain("2 added");
  expect((await kb(place, "search", "bicycles", "--json")).json().passages).toMatchObject([
    { document: "faq:1", url: "https://help.example.com/a#bikes" },
  ]);
});
