import { utimesSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { loadConfig } from "../../src/config/config.js";
import { SILENT } from "../../src/core/log.js";
import { Searcher } from "../../src/service/searcher.js";
import { writeFiles } from "../support/files.js";
import { HANDBOOK } from "../support/handbook.js";
import { atEnd, kb, openSynced, project } from "../support/kb.js";

const policy = (days) => `# Laptop policy

Every engineer gets a laptop from the help desk on the first day, with the disk already encrypted.
Report a lost laptop to the security team within ${days} days. Spare chargers are in the cupboard
by the kitchen, and anyone may take one. Old machines are wiped and given to a local school.
`;

const place = project({
  ...HANDBOOK,
  "it/laptops.md": policy(2),
  "it/old-laptops.md": policy("five"),
  "it/links.md": `# Links

[Fine](../helpdesk.md), [gone](printers.md), [[No such page]], [secret](../hr/bonus.md),
[elsewhere](https://example.com/a), ![picture](a.png), [folder](../people/), [mail](mailto:a@b.c)
[from the top](people/leave), [moved]({% page "/old-name/" %}), [out]({% link "https://a.example" %})
and \`[code](not-a-link.md)\`.
`,
  "renamed.md": "---\nredirect_from: [/old-name/]\n---\nThis page has moved.",
  "hr/bonus.md":
    "---\nreaders: [group:hr]\n---\n# Bonus\n\nThe annual bonus is paid in February.\n",
});

const ADA = { name: "ada", groups: [] };
const BOB = { name: "bob", groups: [] };
const OPERATOR = { name: "olga", groups: [], operator: true };

let base;
let searcher: Searcher;
beforeAll(async () => {
  utimesSync(`${place.docs}/it/old-laptops.md`, 1e9, 1e9);
  base = await openSynced(place);
  searcher = new Searcher(await loadConfig({ config: place.config }), { log: SILENT });
  atEnd(() => searcher.close());
});

const gaps = async () => (await searcher.gaps(OPERATOR)).gaps.map(({ question }) => question);

test("a question counts once for each person, and leaves when its page is written", async () => {
  const question = "What is the wifi password for guests?";
  for (const reader of [ADA, ADA, ADA, BOB]) await searcher.ask(reader, { question });
  const today = expect.stringMatching(/^\d{4}-\d\d-\d\dT/);
  expect(await searcher.gaps(OPERATOR)).toMatchObject({
    gaps: [{ question, count: 2, first_asked: today, last_asked: today }],
    total: 1,
  });
  writeFiles(place.docs, {
    "wifi.md": "# Guest wifi\n\nThe wifi password for guests is plum-tree.\n",
  });
  await base.sync();
  expect(await gaps()).toEqual([]);
});

test("a question that failed only through a filter or a lack of access is no gap", async () => {
  const requests = [
    { question: "When is the annual bonus paid?" },
    { question: "How many days of paid holiday do I get?", under: "docs:ops/" },
  ];
  for (const request of requests)
    expect((await searcher.ask(ADA, request)).status).toBe("not_found");
  expect(await gaps()).toEqual([]);
});

test("a short list says so, and a dismissed gap stays away until it is asked again", async () => {
  const [gym, dogs] = ["Is there a gym?", "May I bring my dog?"];
  for (const question of [gym, dogs]) await searcher.ask(ADA, { question });
  const short = await searcher.gaps(OPERATOR, 1);
  expect([short.gaps.length, short.total]).toEqual([1, 2]);
  expect(short.notes).toContain("Listed are 1 of 2 questions without an answer.");

  await expect(searcher.dismissGap(ADA, gym)).rejects.toThrow("for operators");
  await expect(searcher.dismissGap(OPERATOR, "Never asked?")).rejects.toThrow("not among the gaps");
  await searcher.dismissGap(OPERATOR, "is there a gym");
  expect(await gaps()).toEqual([dogs]);
  await searcher.ask(BOB, { question: gym });
  expect(await gaps()).toEqual([gym, dogs]);
});

test("operators see the answers that people called wrong, by each person's last word", async () => {
  const about = { question: "When are receipts due?", documents: ["docs:people/expenses.md", "x"] };
  await searcher.feedback(ADA, { ...about, helpful: false });
  await searcher.feedback(ADA, { ...about, helpful: false });
  await searcher.feedback(BOB, { ...about, helpful: false });
  await searcher.feedback(BOB, { ...about, helpful: true });
  expect((await searcher.gaps(OPERATOR)).wrong).toMatchObject([
    { question: about.question, count: 1, helped: 1, documents: [{ title: "Expenses" }] },
  ]);
  await searcher.dismissGap(OPERATOR, about.question);
  expect((await searcher.gaps(OPERATOR)).wrong).toEqual([]);
});

test("a link to a page that the operator may not read looks broken", async () => {
  const { broken_links } = await searcher.gaps(OPERATOR);
  expect(broken_links.map(({ target }) => target).sort()).toEqual([
    "../hr/bonus.md",
    "[[No such page]]",
    "printers.md",
  ]);
});

test("kb gaps shows broken links, and where near-duplicates differ in a number", async () => {
  const { stdout } = await kb(place, "gaps");
  expect(stdout).toContain("docs:it/links.md links to printers.md");
  expect(stdout).not.toContain("bonus.md");
  expect(stdout).toMatch(/- Laptop policy \(docs:it\/laptops.md\).*\n.*docs:it\/old-laptops.md/);
  expect(stdout).toMatch(/laptops.md says: .* within 2 days.\n.*says: .* within five days./);
});

test("an operator is not shown a question about a page that they may not read", async () => {
  const insider = { name: "hanna", groups: ["hr"] };
  const secret = [
    "Do interns lose their bonus if they resign?",
    "Can I donate my bonus to charity?",
  ];
  await searcher.ask(insider, { question: secret[0]! });
  await searcher.ask(BOB, { question: secret[1]! });
  await searcher.ask(insider, { question: "Who feeds the office parrot?" });
  const vote = { question: "When is the bonus paid?", documents: ["docs:hr/bonus.md"] };
  await searcher.feedback(insider, { ...vote, helpful: false });

  const report = await searcher.gaps(OPERATOR);
  expect(JSON.stringify([report.gaps, report.wrong])).not.toContain("bonus");
  expect(report.notes.join()).toContain("Not shown: 3 questions");
  expect(await gaps()).toContain("Who feeds the office parrot?");
  await expect(searcher.dismissGap(OPERATOR, secret[0]!)).rejects.toThrow("is not among");
  const whole = JSON.stringify(await searcher.gaps({ ...OPERATOR, groups: ["hr"] }));
  for (const question of [...secret, vote.question]) expect(whole).toContain(question);
});

test("doubtful questions have rows of their own, and crowd out no other", async () => {
  const own = project(
    { "leave.md": "# Leave\n\nEveryone gets 27 days of paid holiday." },
    { confidence: { minimum: 1 } },
  );
  const base = await openSynced(own);
  for (const as of ["a", "b"])
    await base.ask({ question: "How many days of holiday do I get?", as });
  await base.ask({ question: "Which tuba did Napoleon prefer?" });
  const { stdout } = await kb(own, "gaps", "--limit", "1");
  expect(stdout).toMatch(/without an answer:\n.*tuba.*\n\n.*doubtful match:\n.*holiday/);
});
