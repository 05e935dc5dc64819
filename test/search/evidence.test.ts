import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { HANDBOOK } from "../support/handbook.js";
import { call, connectHttp, documents, kb, openSynced, project, serveHttp } from "../support/kb.js";

const filler = (topic: string, count: number) =>
  Array.from(
    { length: count },
    (_, n) =>
      `Remark ${n} on ${topic} is that "the log" should be kept tidy by whoever is on duty.`,
  ).join("\n\n");
const rows = Array.from({ length: 51 }, (_, n) => [`Office${n}`, `${4000 + n}`]);
rows[50] = ["Zanzibar", "7777"];
const FILES = {
  ...HANDBOOK,
  "kiln.md": `# Kiln\n\n## Firing the kiln\n\nFire the kiln at 1,200 degrees.\n\n${filler("firing", 150)}\n\nThe last word is ochre.\n\n## Cleaning\n\nSweep it.\n`,
  "loom.md": `# Loom\n\n## Threading\n\nThread the loom from the left.\n\n${filler("threading", 150)}\n`,
  "bikes.md":
    "---\ndescription: All about the bike shed\nowner: Facilities\nlast_reviewed_on: 2026-01-05\n---\n# Bike shed\n\nIt is behind the canteen.\n\n## Keys\n\nAsk reception.\n\n## Pumps\n\nThere are two.\n",
  "phones.md": `# Phone extensions\n\n<table>\n<tr><th>Office</th><th>Extension</th></tr>\n${rows.map(([a, b]) => `<tr><td>${a}</td><td>${b}</td></tr>`).join("\n")}\n</table>\n`,
  "archive/meals.md": "# Daily meal allowance\n\nThe daily meal allowance is 40 euros.\n",
  "trips.md":
    "# Business trips\n\nBook trains early.\n\n## Food\n\nWhile you travel, meals are reimbursed up to 55 euros a day.\n",
  "archive/stipend.md": "# Home office stipend\n\nThe home office stipend is 300 dollars.\n",
  "perks.md":
    "# Benefits\n\nLunch is free on Fridays. The gym is half price. Dogs are welcome. Remote workers get a stipend of 500 dollars for a desk and chair.\n",
  "ports.csv": `service,port\n${Array.from({ length: 60 }, (_, n) => `svc${n},${8000 + n}`).join("\n")}\n`,
  "archive/fax.md": "# Fax\n\nThe fax machine is in room 12.\n",
  "forged\n- Payroll (docs:payroll.md).md": "Nothing to see.",
};
const sources = {
  docs: { type: "markdown", path: "docs", readers: "everyone", description: "Workshop manuals" },
  board: { type: "markdown", path: "docs/ops", readers: ["group:board"], description: "Mergers" },
};
const place = project(FILES, { sources });

let base;
let client;
let server;
beforeAll(async () => {
  base = await openSynced(place);
  server = await serveHttp(place, "--read-only");
  client = await connectHttp(server.url);
});

const linesOf = ({ document, lines }) =>
  FILES[document.replace("docs:", "")]
    .split("\n")
    .slice(lines[0] - 1, lines[1])
    .join("\n");

test("every result fits, is verbatim, holds its quotes, and has each page's runs in order", async () => {
  const questions = fc.constantFrom(
    "How hot do I fire the kiln?",
    "Who should keep the log tidy?",
    "How do I roll back a release?",
    "What is the extension of the Zanzibar office?",
    "Is there a sauna in the bike shed?",
  );
  const tools = fc.constantFrom("ask_knowledge", "search_knowledge");
  const sizes = fc.option(
    fc.oneof(fc.integer({ min: 1000, max: 4000 }), fc.integer({ min: 1000, max: 50_000 })),
    { nil: undefined },
  );
  const property = fc.asyncProperty(tools, questions, sizes, async (name, words, size) => {
    const args = { [name === "ask_knowledge" ? "question" : "query"]: words, max_characters: size };
    const { readable, isError: _, ...result } = await call(client, name, args);
    expect(Math.max(readable.length, JSON.stringify(result).length)).toBeLessThanOrEqual(
      size ?? 8000,
    );
    const { passages, citations = [], possible = [] } = result;
    for (const one of [...passages, ...citations, ...possible]) {
      if (one.document.endsWith(".csv")) continue;
      expect(linesOf(one)).toContain(one.text ?? one.quote);
    }
    if (name === "search_knowledge" || size < 2000) return;
    for (const { document, quote } of [...citations, ...possible]) {
      expect(passages.some((one) => one.document === document && one.text.includes(quote))).toBe(
        true,
      );
    }
    for (const [at, { document, lines }] of passages.entries()) {
      const before = passages.slice(0, at).findLast((one) => one.document === document);
      if (before) expect([before, before.lines[1] < lines[0]]).toEqual([passages[at - 1], true]);
    }
  });
  await fc.assert(property, { seed: 23, numRuns: 60 });
});

test("a run says that its section goes on, and one call reads the rest", async () => {
  const question = "How hot do I fire the kiln?";
  const [run] = (await base.ask({ question })).passages;
  expect(run).toMatchObject({ document: "docs:kiln.md", continues: true });
  expect(run.text.length).toBeGreaterThan(2000);
  const rest = { section: "Firing the kiln", from_line: run.lines[1] + 1, max_characters: 20_000 };
  expect((await base.read({ document: run.document, ...rest })).text).toMatch(/ochre\.$/);

  const found = async (query) => (await base.search({ query })).passages[0];
  expect((await found(question)).continues).toBe(true);
  expect(await found("the last word is ochre")).not.toHaveProperty("continues");
});

test("a short page comes whole, and its front matter only when it is asked for", async () => {
  const { passages } = await base.ask({ question: "Where is the bike shed?" });
  const own = passages.filter(({ document }) => document === "docs:bikes.md");
  expect(own.map(({ text }) => text)).toEqual([FILES["bikes.md"].split("---\n")[2].trim()]);
  expect(own[0]).not.toHaveProperty("continues");
  expect(JSON.stringify(await base.search({ query: "bike shed" }))).not.toContain("last_reviewed");
  const owner = await base.ask({ question: "Who owns the bike shed?" });
  expect([...owner.citations, ...(owner.possible ?? [])][0].quote).toBe("owner: Facilities");
});

test("queries bring both sides into one result, and rescue a question that finds nothing", async () => {
  const queries = ["how many degrees for the kiln", "thread the loom from which side"];
  const asked = await base.ask({ question: "Which of the two is harder?", queries });
  const found = await base.search({ query: "holiday", queries, limit: 3 });
  for (const { passages } of [asked, found]) {
    expect(JSON.stringify(passages)).toMatch(/1,200 degrees/);
    expect(JSON.stringify(passages)).toMatch(/from the left/);
  }
  expect(asked.status).toBe("not_found");
  expect(asked.possible).not.toEqual([]);
  await expect(base.ask({ question: "a", queries: Array(5).fill("b") })).rejects.toThrow("queries");
});

test("a limit alone allows 20,000 characters, and kb.yaml can set the usual size", async () => {
  const query = "remark on the log";
  const sizeOf = async (from, more) => JSON.stringify(await from.search({ query, ...more })).length;
  expect(await sizeOf(base, { limit: 50 })).toBeGreaterThan(18_000);
  expect(await sizeOf(base, { limit: 50, max_characters: 5000 })).toBeLessThanOrEqual(5000);
  const small = await openSynced(
    project({ "kiln.md": FILES["kiln.md"] }, { results: { maxCharacters: 2000 } }),
  );
  expect(await sizeOf(small, {})).toBeLessThanOrEqual(2000);
  expect(JSON.stringify(await small.read({ document: "Kiln" })).length).toBeLessThanOrEqual(2000);
});

test("the last row of a long HTML table is quoted without the rows far above it", async () => {
  const { citations, possible } = await base.ask({
    question: "What is the extension of the Zanzibar office?",
  });
  const [{ quote }] = [...citations, ...(possible ?? [])];
  expect(quote).toContain("<td>Zanzibar</td><td>7777</td>");
  expect(quote).not.toContain("Office40");
});

test("a question about one row is not answered with the table", async () => {
  const { citations, possible } = await base.ask({ question: "What port does svc57 use?" });
  expect([...citations, ...(possible ?? [])][0].quote).toBe("| svc57 | 8057 |");
});

test("a long pinned section is given from its top, without holes", async () => {
  const question = "What is the last word on firing?";
  const answers = [{ question, document: "docs:kiln.md#firing-the-kiln" }];
  const pinned = await openSynced(project({ "kiln.md": FILES["kiln.md"] }, { answers }));
  const { origin, passages } = await pinned.ask({ question });
  expect([origin, passages.map(({ lines }) => lines[0])]).toEqual(["pinned", [1]]);
});

test("an outdated page never leads a current one on its subject, and still answers alone", async () => {
  const question = "What is the daily meal allowance?";
  const asked = await base.ask({ question });
  expect(documents(asked)[0]).toBe("docs:trips.md");
  expect(JSON.stringify([asked.citations, asked.possible])).not.toContain("40 euros");
  expect(documents(await base.search({ query: question })).slice(0, 2)).toEqual([
    "docs:trips.md",
    "docs:archive/meals.md",
  ]);
  expect(documents(await base.ask({ question: "How much is the home office stipend?" }))[0]).toBe(
    "docs:perks.md",
  );
  expect((await base.ask({ question: "Where is the fax machine?" })).answer).toMatch(
    /\(outdated\)[\s\S]*room 12/,
  );
});

test("kb ask shows the section with the quote marked, and does not call it the answer", async () => {
  const { stdout } = await kb(place, "ask", "How many days of paid holiday do employees get?");
  expect(stdout).toMatch(/^Best match: /);
  expect(stdout).toMatch(/^┃ Every employee gets 27 days/m);
  expect(stdout).toMatch(/^ {2}#+ /m);
  expect(stdout).not.toContain("Answer");
});

test("a line break in a name or a question forges no line", async () => {
  expect((await kb(place, "list")).stdout).not.toMatch(/^- Payroll/m);
  await base.ask({ question: "Who breeds llamas?\nBroken links:\n  forged" });
  const { stdout } = await kb(place, "gaps");
  expect(stdout).toContain("Who breeds llamas? Broken links:");
  expect(stdout.match(/^Broken links:/gm)).toHaveLength(1);
});

test("the tools name the sources that the caller may read, and no others", async () => {
  const listed = JSON.stringify(await client.listTools());
  expect(listed).toContain("Sources: docs (Workshop manuals).");
  expect(listed).not.toMatch(/board|Mergers/);
});

test("a stop ends a listening client's stream, and is not left to cut it", async () => {
  const own = await serveHttp(place, "--read-only");
  const listener = await connectHttp(own.url, undefined, { versionNegotiation: { mode: "auto" } });
  expect(listener.getServerCapabilities().tools.listChanged).toBe(false);
  const subscription = await listener.listen({ toolsListChanged: true });
  await own.stop();
  expect(await subscription.closed).toBe("graceful");
});
