import { readdirSync, readFileSync } from "node:fs";
import { load } from "cheerio";
import MarkdownIt from "markdown-it";
import { describe, expect, test } from "vitest";
import { headingAnchors } from "../../connectors/confluence/anchors.js";
import { storageToMarkdown } from "../../connectors/confluence/storage.js";
import { hasShared, shared } from "../support/shared.js";

const convert = (storage: string) => storageToMarkdown(storage, async () => undefined);
const rich = (html: string) => `<ac:rich-text-body>${html}</ac:rich-text-body>`;
const plain = (text: string) => `<ac:plain-text-body><![CDATA[${text}]]></ac:plain-text-body>`;
const pageLink = (body = "") => `<ac:link><ri:page ri:content-title="Q&amp;A" />${body}</ac:link>`;
const task = (status: string, body: string) =>
  `<ac:task><ac:task-id>7</ac:task-id><ac:task-status>${status}</ac:task-status><ac:task-body>${body}</ac:task-body></ac:task>`;

function macro(name: string, parameters: Record<string, string>, body = "") {
  const tags = Object.entries(parameters).map(
    ([key, value]) => `<ac:parameter ac:name="${key}">${value}</ac:parameter>`,
  );
  return `<ac:structured-macro ac:name="${name}">${tags.join("")}${body}</ac:structured-macro>`;
}

test.each([
  [
    "code, verbatim and in joined sections",
    macro("code", { language: "xml", theme: "Dark" }, plain("<a>&amp;\n  ]]]]><![CDATA[></a>")),
    "```xml\n<a>&amp;\n  ]]></a>\n```",
  ],
  [
    "nested panels",
    macro(
      "panel",
      { title: "Outer", bgColor: "#fff" },
      rich(macro("expand", {}, rich("<h2>In</h2>"))),
    ),
    "**Outer**\n\n## In",
  ],
  ["an unknown macro", macro("gadget", { key: "hidden" }, rich("<p>Shown</p>")), "Shown"],
  ["a style sheet", macro("style", {}, plain("p { color: red }")), ""],
  ["embedded HTML", macro("html", {}, plain("<p>Shown</p><script>hidden()</script>")), "Shown"],
  [
    "statuses, Jira keys and dates",
    `<p>Is${macro("status", { colour: "Red", title: "LATE" })}(${macro("jira", { server: "x", key: "AB-1" })}), <time datetime="2026-01-01" /> on</p>`,
    "Is LATE (AB-1), 2026-01-01 on",
  ],
  ["an included page", macro("include", { "": pageLink() }), "Included page: Q&A"],
  [
    "links",
    `<p>${pageLink()}, ${pageLink("<ac:plain-text-link-body><![CDATA[a & b]]></ac:plain-text-link-body>")}</p>`,
    "Q&A, a & b",
  ],
  [
    "tasks",
    `<ac:task-list>${task("complete", "Done")}${task("incomplete", "Open")}</ac:task-list>`,
    "- [x] Done\n- [ ] Open",
  ],
  [
    "an extension and its fallback",
    '<ac:adf-extension><ac:adf-node><ac:adf-attribute key="state">DECIDED</ac:adf-attribute><ac:adf-content>Ship</ac:adf-content></ac:adf-node><ac:adf-fallback><p>Ship</p></ac:adf-fallback></ac:adf-extension>',
    "Ship",
  ],
  [
    "layouts and hints",
    "<ac:layout><ac:layout-section><ac:layout-cell>A&rarr;B</ac:layout-cell><ac:layout-cell>C<ac:placeholder>Type</ac:placeholder></ac:layout-cell></ac:layout-section></ac:layout>",
    "A→B\n\nC",
  ],
  [
    "merged and self-closed cells",
    '<table><tbody><tr><th /><th>B</th></tr><tr><td rowspan="2">x</td><td><ac:emoticon ac:name="tick" /></td></tr><tr><td>2</td></tr></tbody></table>',
    "|  | B |\n| --- | --- |\n| x | ✅ |\n| x | 2 |",
  ],
])("converts %s", async (_, storage, markdown) => {
  expect(await convert(storage)).toBe(markdown);
});

describe.skipIf(!hasShared)("real pages", () => {
  const data = (...path: string[]) => shared("services/data/confluence", ...path);

  function characterCounts(text: string) {
    const counts = new Map<string, number>();
    for (const one of text.match(/[\p{L}\p{N}]/gu) ?? [])
      counts.set(one, (counts.get(one) ?? 0) + 1);
    return counts;
  }

  /** What a reader sees for certain, and what may be shown besides: names, titles, merged cells. */
  function textsOf(storage: string) {
    const xml = { xmlMode: false, recognizeCDATA: true, recognizeSelfClosing: true };
    const $ = load(storage, { xml });
    const named = (...names: string[]) => $("*").filter((_, one: any) => names.includes(one.name));
    named("ac:adf-fallback", "ac:adf-attribute", "ac:placeholder").remove();
    named("ac:task-id", "ac:task-uuid", "ac:task-status").remove();
    const parameters = named("ac:parameter").toArray();
    const isShown = (one: any) => /^(title|key|body|diagramName)$/.test(one.attribs["ac:name"]);
    for (const one of parameters) if (!isShown(one) && $(one).text().trim()) $(one).empty();

    const NAMES =
      /^(ri:(content-title|space-key|filename)|ac:(alt|anchor|emoji-fallback)|datetime)$/;
    const besides = $("*")
      .toArray()
      .flatMap((one: any) => [
        ...Object.entries(one.attribs).flatMap(([key, value]) => (NAMES.test(key) ? value : [])),
        { "ri:user": "someone", "ac:task": "x" }[one.name as string] ?? "",
        one.attribs["ac:name"] === "include" ? "Included page" : "",
        $(one)
          .text()
          .repeat(Number(one.attribs.rowspan ?? 1) * Number(one.attribs.colspan ?? 1) - 1),
      ]);
    return { certain: $.root().text(), besides: besides.join(" ") };
  }

  test("all 50 bodies lose no visible text, double none and leak no parameter", async () => {
    const files = readdirSync(data("storage"), { recursive: true, encoding: "utf8" });
    const bodies = files.filter((name) => name.endsWith(".xhtml"));
    expect(bodies).toHaveLength(50);
    const renderer = new MarkdownIt({ html: true });
    for (const name of bodies) {
      const storage = readFileSync(data("storage", name), "utf8");
      const shown = load(renderer.render(await convert(storage))).text();
      const { certain, besides } = textsOf(storage);
      const [least, most, got] = [certain, certain + besides, shown].map(characterCounts);
      const lost = [...least!].filter(([one, count]) => (got!.get(one) ?? 0) < count);
      const added = [...got!].filter(([one, count]) => count > (most!.get(one) ?? 0));
      expect.soft({ name, lost, added }).toEqual({ name, lost: [], added: [] });
    }
  });

  test("Data Center's anchors are the ids that Confluence's own renderer gave", async () => {
    const page = JSON.parse(
      readFileSync(data("api/cloud-querypie/544375741.page.v1.json"), "utf8"),
    );
    const rendered = load(page.body.view.value)("h1, h2, h3, h4").toArray();
    const anchors = headingAnchors(await convert(page.body.storage.value), "", page.title);
    expect(anchors.length).toBeGreaterThan(10);
    expect(anchors.map(({ url }) => decodeURIComponent(url.slice(1)))).toEqual(
      rendered.map(({ attribs }) => attribs.id),
    );
  });
});
