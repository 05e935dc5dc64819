import { beforeAll, expect, test } from "vitest";
import { HANDBOOK } from "../support/handbook.js";
import { documents, kb, open, openSynced, project } from "../support/kb.js";

const onCall = (team) => `# On-call\n\nThe ${team} team is on-call for this service.\n`;
const FILES = {
  ...HANDBOOK,
  "services/ledger/README.md": onCall("Amber"),
  "services/search/README.md": onCall("Violet"),
  "incidents/INC-2291.md": "# Postmortem\n\nThe outage was caused by an expired certificate.",
  "incidents/INC-2292.md": "# Postmortem\n\nThe outage was caused by a full disk.",
  "tools/zoom.md":
    "---\nowner: Workplace team\nreaders: everyone\n---\n# Zoom\n\nWe hold calls in it.",
  "archive/parking.md": "# Parking\n\nA parking permit costs 15 euros a month.",
  "office/parking.md": "# Parking\n\nA parking permit costs 60 euros a month.",
  "mileage.md":
    "# Mileage\n\n<!-- Mileage is 22 cents -->\nMileage is paid at 38 cents a kilometre.",
  "pods.md": "# Pods\n\nDrain a pod with `kubectl drain --force`. A page is sent per pod.",
  "migrations.md": "# Migrations\n\nBefore a migration in production, take a snapshot.",
  "reviews.md": "# Reviews\n\nWe hold a retrospective after every second sprint.",
  "glossary.md": "---\nreaders: [group:eng]\n---\nWe run a zebra handling board (ZHB).",
  "zebras.md": "# Zebras\n\nThe zebra handling board meets on Mondays.",
  "roles.md": `# Roles\n\nAssign one reviewer to each change. This is the person who merges it.\n
The deploy role needs the following permissions:\n\n- read on the registry\n- write on the cluster\n`,
  "kiosk.md": `---\ntags: [hardware]\n---\n# Set up a kiosk\n\n1. Plug it in.\n2. Pair its badge reader.\n
## Clean up\n\nTo wipe a kiosk:\n\n1. Hold the reset button.\n2. Unplug it.\n`,
  "payroll.md": "# Payroll\n\nWrite to [the team](mailto:wages@example.com).",
  "night.md": "# Contacts\n\nWrite to night@example.com about wages after hours.",
  "lunch.md": "# Lunch\n\nThe canteen opens at noon.",
};
const place = project(FILES, {
  users: { ada: { groups: ["eng"] } },
  synonyms: [["trough", "canteen"]],
  answers: [
    { question: "How do I undo a bad release?", document: "docs:ops/deploy.md#rolling-back" },
    { question: "What is our secret handshake?", document: "docs:glossary.md" },
  ],
});

let base;
beforeAll(async () => {
  base = await openSynced(place);
});

test.each([
  ["Which team is on-call for the ledger service?", "Amber", "Violet"],
  ["What caused INC-2291?", "expired certificate", "full disk"],
  ["who owns zoom", "Workplace team", "readers"],
  ["How much is a parking permit?", "60 euros", "15 euros"],
  ["What is the mileage rate?", "38 cents", "22 cents"],
  ["what do I do before a migration in prod", "take a snapshot", "kubectl"],
  ["how often are retros", "every second sprint", "kubectl"],
  ["When does the trough open?", "at noon", "holiday"],
  ["who merges a change", "Assign one reviewer", "kubectl"],
  ["Which permissions does the deploy role need?", "write on the cluster", "Tuesday"],
  ["How do I set up a kiosk?", "Pair its badge reader", "reset button"],
  ["How do I set up a kiosk?", "Plug it in", "tags"],
  ["wages@example.com", "mailto:wages@example.com", "night@"],
  ["how can I undo a release that is bad", "shipit revert", "Canary"],
])("%s is answered with %j", async (question, wanted, unwanted) => {
  const { status, answer } = await base.ask({ question });
  expect([status, answer]).toEqual(["answered", expect.stringContaining(wanted)]);
  expect(answer).not.toContain(unwanted);
});

test("an outdated page is marked, and comes after the current one", async () => {
  const { passages } = await base.search({ query: "parking permit", limit: 2 });
  expect(passages.map(({ path, outdated }) => [path, outdated])).toEqual([
    [["office"], undefined],
    [["archive"], true],
  ]);
});

test("a correction adds to a word, and leaves short and quoted words alone", async () => {
  const read = async (query) =>
    (await kb(place, "search", "--explain", "--json", query)).json().explanation.query;
  expect(await read('pager holdiay "snapshto"')).toBe('pager holdiay (holiday) "snapshto"');
  expect(await read("snapshtos")).toBe("snapshtos (snapshot)");
});

test("an abbreviation is learnt only from pages that the reader may see", async () => {
  const question = "When does the ZHB meet?";
  expect((await base.ask({ question, as: "ada" })).answer).toContain("on Mondays");
  expect((await base.ask({ question })).status).toBe("not_found");
});

test("a pinned answer follows the reader's access, and not a broader question", async () => {
  const question = "What is our secret handshake?";
  expect(await base.ask({ question, as: "ada" })).toMatchObject({ confidence: 1 });
  const outsider = await base.ask({ question });
  expect([outsider.status, documents(outsider)]).toEqual([
    "not_found",
    expect.not.arrayContaining(["docs:glossary.md"]),
  ]);
  expect((await base.ask({ question: "How do I release?" })).confidence).toBeLessThan(1);
});

test("the confidence does not hang on a filter, a final stop or a capital", async () => {
  const asked = "How many days of paid holiday do employees get";
  const variants = [
    { question: `${asked}?` },
    { question: `${asked}.` },
    { question: asked.toLowerCase() },
    { question: asked.toUpperCase() },
    { question: asked, under: "docs:people/" },
    { question: asked, as: "ada" },
  ];
  const results = await Promise.all(variants.map((request) => base.ask(request)));
  expect(new Set(results.map(({ confidence }) => confidence)).size).toBe(1);
});

test("below the operator's bar, the quotes are offered as possible answers", async () => {
  place.configure({ confidence: { minimum: 1 } });
  const strict = await open(place);
  const result = await strict.ask({ question: "How many days of paid holiday do employees get?" });
  expect(result).toMatchObject({ status: "not_found", citations: [] });
  expect(result.possible![0]!.quote).toContain("27 days");
  expect(result.possible!.length).toBeLessThanOrEqual(3);
  expect((await strict.ask({ question: "What is the capital of Mongolia?" })).possible).toEqual([]);
});

test("doctor names a pinned section that is missing", async () => {
  place.configure({ answers: [{ question: "Who?", document: "docs:ops/deploy.md#gone" }] });
  const { code, stdout } = await kb(place, "doctor");
  expect([code, stdout]).toEqual([1, expect.stringContaining("not hold docs:ops/deploy.md#gone")]);
});
