import { beforeAll, expect, test } from "vitest";
import { HANDBOOK, manyPages } from "../support/handbook.js";
import { documents, openSynced, project } from "../support/kb.js";

const FOOTER =
  "Questions about this page go to the knowledge team, which answers within two working days.";
const sections = Array.from(
  { length: 150 },
  (_, n) => `## Printer ${n}\n\nPrinter ${n} jams when the tray is full.`,
);

let base;
beforeAll(async () => {
  const files = {
    ...HANDBOOK,
    ...manyPages(130, (n) => `Widget ${n} is blue.\n\n## Contact\n\n${FOOTER}`),
    "printers.md": `# Printers\n\n${sections.join("\n\n")}`,
    "scanner.md": "# Scanner\n\nUnlike a printer, it hardly jams.",
    "errors/exact.md":
      "# Log samples\n\nSeen last week: connection reset by remote peer during handshake\n",
    "errors/paraphrase.md":
      "# Connection reset during a handshake\n\nThe remote peer resets the connection. The handshake with the peer fails.\n",
    "long.md": Array.from({ length: 1500 }, (_, n) => `Line ${n + 1} of the long document.`).join(
      "\n",
    ),
    "tagged.md": `---\ntags: [long]\n---\n${Array.from({ length: 999 }, (_, n) => `Entry ${n} of the register.`).join("\n")}`,
    "one-line.md": "word ".repeat(9000),
    "it's (a) [b] 😀.md": "# Odd name\n\nZebras graze here.",
  };
  base = await openSynced(project(files));
});

const first = async (query, filters = {}) => documents(await base.search({ query, ...filters }))[0];

test.each([
  ["DEC-0054", "decisions/storage.md"],
  ["DEC-0045", "decisions/queue.md"],
  ["atomic_write_json", "decisions/storage.md"],
  ["maxRetries", "decisions/storage.md"],
  ["IT", "helpdesk.md"],
  ["发票", "zh/报销.md"],
  ["住宿费的上限是多少", "zh/报销.md"],
  ["how much vacation time do staff have", "people/leave.md"],
  ["connection reset by remote peer during handshake", "errors/exact.md"],
  ["zebras", "it's (a) [b] 😀.md"],
  ["reimbrused", "people/expenses.md"],
])("%s finds %s first", async (query, id) => {
  expect(await first(query)).toBe(`docs:${id}`);
});

test("a passage is verbatim at its lines, and links to its heading", async () => {
  const { passages } = await base.search({ query: "rolling back a release" });
  const [{ text, lines, url, headings, title }] = passages;
  expect(
    HANDBOOK["ops/deploy.md"]
      .split("\n")
      .slice(lines[0] - 1, lines[1])
      .join("\n"),
  ).toBe(text);
  expect([title, headings]).toEqual(["Deploying", ["Deploying", "Rolling back"]]);
  expect(url).toMatch(/^file:.*\/ops\/deploy.md#rolling-back$/);
  const scores = passages.map(({ score }) => score);
  expect(scores).toEqual(scores.toSorted((a, b) => b - a));
  expect([scores[0] <= 1, scores.at(-1) >= 0]).toEqual([true, true]);
});

test.each([`"holiday`, "holiday') OR 1=1 --", "[holiday] (a) {b} * \\ ~2 ^", "holiday \0 \ud800"])(
  "%j is just text",
  async (query) => {
    expect(documents(await base.search({ query }))).toContain("docs:people/leave.md");
    expect((await base.search({ query: "holiday", tags: [query] })).passages).toEqual([]);
    await expect(base.read({ document: query })).rejects.toThrow("There is no document");
  },
);

test("filters apply before ranking, and a wrong one is an error", async () => {
  expect(await first("holiday", { tags: ["OPS"] })).toBe("docs:ops/deploy.md");
  expect(await first("holiday", { updated_after: "2999-01-01" })).toBeUndefined();
  expect(await first("holiday", { updated_after: "2001-01-01", sources: ["docs"] })).toBe(
    "docs:people/leave.md",
  );
  await expect(first("holiday", { sources: ["wiki"] })).rejects.toThrow(
    '"wiki". Use one of: docs.',
  );
  await expect(first("holiday", { updated_after: "May 5" })).rejects.toThrow("updated_after");
  await expect(first("x".repeat(2001))).rejects.toThrow("at most 2000");
});

test("copies take one place, and one document does not fill a result", async () => {
  const copies = await base.search({ query: "who answers questions about this page", limit: 8 });
  expect(copies.passages.filter(({ text }) => text.includes(FOOTER))).toHaveLength(1);
  expect(copies.passages).toHaveLength(8);
  const crowded = documents(await base.search({ query: "printer jams tray full" }));
  expect(crowded.filter((name) => name === "docs:printers.md")).toHaveLength(2);
  expect(crowded).toContain("docs:scanner.md");
});

test("a large result is cut, and says so", async () => {
  const result = await base.search({ query: "register", tags: ["long"], limit: 50 });
  expect(JSON.stringify(result).length).toBeLessThanOrEqual(20_000);
  expect(result.notes.join()).toContain("was cut");
});

test.each(["long.md", "one-line.md"])("%s is read whole in parts", async (id) => {
  let text = "";
  let parts = 0;
  for (let part: any = { next_line: 1 }; part.next_line; parts++) {
    part = await base.read({
      document: `docs:${id}`,
      from_line: part.next_line,
      from_column: part.next_column,
    });
    expect(JSON.stringify(part).length).toBeLessThanOrEqual(8000);
    text += part.text + (part.next_column || !part.next_line ? "" : "\n");
  }
  expect(parts).toBe(id === "long.md" ? 7 : 6);
  if (id === "long.md")
    expect(text.split("\n").map((line) => Number(line.split(" ")[1]))).toEqual(
      Array.from({ length: 1500 }, (_, n) => n + 1),
    );
  else expect(text).toBe("word ".repeat(9000));
});

test("notes say when a multilingual model would do better", async () => {
  expect((await base.search({ query: "发票" })).notes.join()).toContain("multilingual");
});

test("with a multilingual model, a Chinese question finds an English page", {
  timeout: 240_000,
}, async () => {
  const embedding = { model: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2" };
  const mixed = await openSynced(project(HANDBOOK, { embedding }));
  const result = await mixed.ask({ question: "员工每年有多少天带薪假期？" });
  expect(documents(result)[0]).toBe("docs:people/leave.md");
  expect([...result.citations, ...(result.possible ?? [])][0].quote).toContain("27 days");
  expect(documents(await mixed.search({ query: "住宿费的上限是多少" }))[0]).toBe("docs:zh/报销.md");
});
