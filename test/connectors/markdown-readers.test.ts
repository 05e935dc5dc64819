import { readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { NOBODY } from "../../src/core/access.js";
import { tempDir } from "../support/files.js";
import { signal } from "./contract.js";
import { named, open, openSource, page } from "./markdown-folder.js";

describe("readers", () => {
  test("every matching glob and the front matter add a level", async () => {
    const files = {
      ...named("hr/pay/a.html", "hrx/a.md"),
      "hr/a.md": "---\nreaders: user:a\n---\nx",
    };
    const folders = { hr: ["group:hr"], "**/pay": "group:pay" };
    const { list, fetch } = await open(files, { folders });
    const entries = await list();
    expect(entries).toMatchObject([
      { id: "hr/a.md", access: [["group:hr"], ["user:a"]] },
      { id: "hr/pay/a.html", access: [["group:hr"], ["group:pay"]] },
      { id: "hrx/a.md", access: [] },
    ]);
    for (const entry of entries) expect(await fetch(entry.id)).toMatchObject(entry);
  });

  test("a later listing sees an edit of readers, and does without a damaged cache", async () => {
    const [path, cacheDir] = [tempDir({ "a.md": "---\nreaders: user:a\n---\nx" }), tempDir()];
    const { list, warnings } = await openSource({ path }, { cacheDir });
    const restricted = await list();
    expect(restricted).toMatchObject([{ access: [["user:a"]] }]);
    expect(await list()).toEqual(restricted);

    writeFileSync(join(path, "a.md"), "---\nreaders: user:b\n---\nx");
    expect(await list()).toMatchObject([{ access: [["user:b"]] }]);
    for (const name of readdirSync(cacheDir)) writeFileSync(join(cacheDir, name), "{");
    expect(await list()).toMatchObject([{ access: [["user:b"]] }]);
    expect(warnings()).toContain("Listing is slower");
  });

  test.each([
    ["/HR/", "hr/a.md"],
    ["HR (private)", "HR (private)/a.md"],
    ["[old]", "[old]/deep/a.md"],
    ["hr/*", "hr/deep/a.md"],
    ["*/hr", "eu/hr/line\nbreak.md"],
    ["caf\u00e9", "cafe\u0301/a.md"],
    [".", "a.md"],
  ])("%j covers %j", async (glob, id) => {
    const { list, warn } = await open(named(id), { folders: { [glob]: "group:hr" } });
    expect(await list()).toMatchObject([{ access: [["group:hr"]] }]);
    expect(warn).not.toHaveBeenCalled();
  });

  test("a glob that matches nothing is reported, and fails the check", async () => {
    const { list, warn, connector } = await open(named("hr/a.md"), { folders: { rh: "group:hr" } });
    await list();
    expect(warn).toHaveBeenCalledWith(expect.stringContaining('"rh"'));
    await expect(connector.check!(signal)).rejects.toThrow(/"rh" under folders matches no file/);
  });

  test.each([
    "---\nReaders: [group:hr]\n---",
    "\n\n--- \nreaders:\n  - group:hr\n...",
    "<!-- generated -->\n---\nreaders: group:hr\n---",
    '+++\nreaders = ["group:hr"]\n+++',
    '---\n"re\\x61ders": group:hr\n---',
  ])("honours %j", async (block) => {
    const { list, fetch } = await open({ "a.md": `${block}\nText` });
    expect(await list()).toMatchObject([{ access: [["group:hr"]] }]);
    expect((await fetch("a.md"))!.markdown.trim()).toBe("Text");
  });

  test.each([
    "---\nreaders: [group:hr\n---",
    "---\nreaders: [group:hr]",
    "---\nreaders:[group:hr]\n---",
    "---\nreaders:\n---",
    "---\nreaders: null\n---",
    "---\nreaders: [hr]\n---",
    "---\nreaders: [group: hr]\n---",
    "---\nreaders: group:hr\nreaders: everyone\n---",
    "---\nreader: group:hr\n---",
    "---\naccess:\n  readers: group:hr\n---",
    "+++\nreaders = [group:hr]\n+++",
  ])("shows nobody %j", async (block) => {
    const { list, fetch } = await open({ "a.md": `${block}\nText` });
    expect(await list()).toMatchObject([{ access: NOBODY }]);
    const message = expect.stringContaining("Shown to nobody");
    await expect(fetch("a.md")).rejects.toMatchObject({ name: "UnindexableError", message });
  });

  test("the word alone restricts nothing", async () => {
    expect((await page("---\ntitle: For readers\n---\nReaders: be kind.")).access).toEqual([]);
  });
});

const KEY = "readers: [group:hr]";

describe("a slip publishes nothing", () => {
  test.each([
    "---\nreaders:\u00a0[group:hr]\n---",
    "---\nreaders\u00a0: [group:hr]\n---",
    `---\n\u00a0${KEY}\n---`,
    `---\n\u200b${KEY}\n---`,
    "---\nrea\u00adders: [group:hr]\n---",
    "---\nreaders: [group:hr\u200b]\n---",
    `\u200b---\n${KEY}\n---`,
    `\uFEFF\uFEFF\u2060---\n${KEY}\n---`,
    `---\u00a0\n${KEY}\n---`,
    `—\n${KEY}\n—`,
    `–––\n${KEY}\n–––`,
    `—-\ntitle: Pay\nreaders: hr\n—-`,
    `--\n${KEY}\n--`,
    `***\n${KEY}\n***`,
    `${KEY}\n---`,
    `title: Pay\n${KEY}\n---`,
    "readers:\n  - group:hr\n---",
    "readers: hr",
    KEY,
    `<<<<<<< HEAD\n---\n${KEY}\n---\n=======\n>>>>>>> main`,
    `---\n<<<<<<< HEAD\n${KEY}\n=======\n>>>>>>> main\n---`,
    `# Pay\n\n---\n${KEY}\n---`,
    `---\ntitle: Pay\n---\n---\n${KEY}\n---`,
    `---\ntitle: Pay\n---\n${KEY}`,
    `---\nreaders: everyone\n---\n\n---\n${KEY}\n---`,
    `Text.\n\n---\n${KEY}\n---`,
    `    ---\n    ${KEY}\n    ---`,
    `--- ${KEY} ---`,
    "\\---\nreaders: \\[group:hr\\]\n\\---",
    `<!-- ${KEY} -->`,
    `%%\n${KEY}\n%%`,
    "readers:: group:hr",
    "**Readers:** group:hr",
    '{\n  "readers": ["group:hr"]\n}',
    "---\nreaders：[group:hr]\n---",
    "---\nreaders = [group:hr]\n---",
    "---\nreaders [group:hr]\n---",
    "---\nraeders: [group:hr]\n---",
    "---\nr\u0435\u0430ders: [group:hr]\n---",
    "---\nallowed_readers: [group:hr]\n---",
    "---\nreaders: [“group:hr”]\n---",
    "---\nreaders: group:hr, group:pay\n---",
    `---\ntitle: Pay ${KEY}\n---`,
    `---\ndescription: >\n  Pay\n  ${KEY}\n---`,
    `---\n# ${KEY}\n---`,
    '+++\n[params]\nreaders = ["group:hr"]\n+++',
  ])("%j", async (start) => {
    const { list, fetch } = await open({ "a.md": `${start}\n\nSalaries.\n` });
    expect(await list()).toMatchObject([{ access: NOBODY }]);
    await expect(fetch("a.md")).rejects.toThrow(/Shown to nobody/);
  });

  test.each([
    ["a.html", `---\n${KEY}\n---\n<p>Salaries.</p>`],
    ["a.html", '<head><meta name="readers" content="group:hr"></head><p>Salaries.</p>'],
    ["a.html", `<!-- ${KEY} --><p>Salaries.</p>`],
    ["a.tpl", `---\n${KEY}\n---\n<p>Salaries.</p>`],
    ["a.rest", ":readers: group:hr\n\nSalaries."],
    ["a.asc", "= Pay\n:readers: group:hr\n\nSalaries."],
  ])("%s with %j", async (id, text) => {
    const extensions = { ".tpl": "html", ".rest": "rst", ".asc": "asciidoc" };
    const { list, fetch } = await open({ [id]: text }, { extensions });
    expect(await list()).toMatchObject([{ access: NOBODY }]);
    await expect(fetch(id)).rejects.toThrow(/restrict this one under folders/);
  });

  test.each([
    ["a.md", `# Access\n\n\`\`\`yaml\n---\n${KEY}\n---\n\`\`\`\n`],
    ["a.md", `\`\`\`\n${KEY}\n\`\`\`\n`],
    ["a.md", `# Access\n\n1. Write:\n\n   ~~~\n   ${KEY}\n   ~~~\n`],
    ["a.md", `# Access\n\nWrite:\n\n    ---\n    ${KEY}\n    ---\n`],
    ["a.md", `---\ntitle: Access\n---\nWrite \`${KEY}\` at the top.`],
    ["a.md", "---\ntitle: Screen readers\ntags: [readers]\nowner: group:hr\n---\nText."],
    ["a.md", "# Doors\n\nCard readers: one at each door.\n\nLeaders: user:ada\n"],
    ["a.md", `readers: ${"a,".repeat(40)} and so on`],
    ["a.html", `<p>Write:</p><pre>---\n${KEY}\n---</pre>`],
  ])("%s with %j stays open", async (id, text) => {
    const { documents } = await open({ [id]: text });
    expect(await documents()).toMatchObject({ [id]: { access: [] } });
  });

  test.each(["raw", "markdown"])("a notebook that names readers in a %s cell", async (type) => {
    const cell = (cell_type: string, text: string) => ({ cell_type, metadata: {}, source: [text] });
    const cells = [cell(type, `---\n${KEY}\n---`), cell("markdown", "Salaries.")];
    const { fetch } = await open({
      "a.ipynb": JSON.stringify({ cells, metadata: {}, nbformat: 4 }),
    });
    await expect(fetch("a.ipynb")).rejects.toThrow(/Shown to nobody/);
  });

  test("readers are in nothing that is shown", async () => {
    const { access, ...shown } = await page("---\nowner: Ada\nReaders:\n- group:hr\n---\nText");
    expect(access).toEqual([["group:hr"]]);
    expect(JSON.stringify(shown)).not.toMatch(/readers|group:hr/i);
  });

  test("a moved file's version begins as before, and another file's does not", async () => {
    const files = { "hr/a.md": "One.", "hr/b.md": "Two.", "hr/c.pdf": "123", "hr/d.pdf": "456" };
    const { path, list } = await open(files, { outdated: "people" });
    const starts = async () => (await list()).map(({ version }) => version.split("-")[0]);
    const before = await starts();
    renameSync(join(path, "hr"), join(path, "people"));
    expect(await starts()).toEqual(before);
    expect(new Set(before).size).toBe(4);
  });
});
