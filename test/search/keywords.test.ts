import { beforeAll, describe, expect, test } from "vitest";
import { ENGLISH_PAIR } from "../../src/models/known.js";
import { documents, kb, openSynced, project } from "../support/kb.js";

const link = (target) => `# Links\n\nSee [this page](${target}).`;
const many = (name, count, page) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`${name}-${n}.md`, page(n)]));

/** The page that each query is to find, among others that mean nearly the same. */
const FILES = {
  "de/a.md":
    "# Termine\n\nDie Brandschutzübung findet im Mai statt, und alle verlassen dann sofort das Haus über die Treppe. Danach treffen wir uns auf dem Hof hinter der Halle.",
  "de/b.md": "# Jahresprüfungen\n\nIm Juni.",
  "de/c.md": "# Zugang\n\nDie Haustür ist ab acht Uhr offen.",
  "de/d.md": "# Sport\n\nDas Training und der Unterricht sind am Abend in der Halle.",
  "de/e.md": "# Post\n\nDas Amt schickt uns die Briefe.",
  "de/f.md": "# Datensicherung",
  "de/g.md": "# Büro\n\nDer Schlüssel liegt bei uns am Empfang, und die Rechnung auch.",
  "tr/a.md": "# Giriş\n\nKAPI her sabah saat sekizde açılır ve akşam kapanır.",
  "tr/b.md": "# Duyuru\n\nTOPLANTI ODALARININ ANAHTARLARI GÜVENLİK GÖREVLİSİNDE BULUNUR.",
  "tr/c.md": "# Tatil\n\nYıllık İZİNLER için yöneticinize bir hafta önce haber verin.",
  "tr/d.md": "# Mutfak\n\nKapak ve kaplar her akşam yıkanır, sonra dolaba konur.",
  "n/comma.md": "# Budget\n\nThe limit is 25,000 a year.",
  "n/plain.md": "# Budget\n\nThe limit is 36000 a year.",
  "n/dot.md": "# Budget\n\nThe limit is 47.000 a year.",
  "n/space.md": "# Budget\n\nThe limit is 58\u202f000 a year.",
  "n/swiss.md": "# Budget\n\nThe limit is 1'269'000 a year.",
  "n/decoy.md": "# Numbers\n\nWe count 25, 36, 47 or 58 of 250000 and 2500, and dial 000.",
  "n/ports.md": "# Firewall\n\nOpen 80,443 on 192.168.100.200 for version 2.100, and pi is 3.141.",
  "u/joined.md": "# Laptop\n\nIt has 64GB and weighs 1.5kg.",
  "u/apart.md": "# Laptop\n\nIt has 48 GB and waits 250 ms.",
  "u/decoy.md": "# Memory in GB\n\nIt has 64 cores, 48 ports, 32 GB, 16GB, 250 keys and 5 kg.",
  "l/team.md": link("https://wiki.example.com/team/onboarding"),
  "l/board.md":
    "# Links\n\nSee [this][1].\n\n## More\n\nNone.\n\n[1]: https://grafana.example.com/d/abc123/load",
  "l/mail.md": link("mailto:facilities-desk@example.com"),
  "l/shown.md": "# Links\n\nRun `curl https://api.example.com/v2/invoices`.",
  "l/twelve.md": link("https://tickets.example.com/12"),
  "l/longer.md": link("https://tickets.example.com/123"),
  "l/decoy.md":
    "# Team wiki\n\nThe team is on the wiki at example.com, as are Grafana, the API and the facilities desk.",
  ...many("l/wiki", 40, (n) => `# Team ${n}\n\n[Wiki ${n}](https://wiki.example.com/team/p${n})`),
  "s/relay.md": "---\naliases: [Hermes]\n---\n# Mail relay\n\nIt is run by the network team.",
  "s/proxy.md": "---\naliases: [Janus]\n---\n# Web proxy\n\nIt is run by the platform team.",
  "w/leave.md":
    "# Leave\n\nBook a holiday on demand with kubectl. We hold a retrospective about the contract.",
  "w/board.md": "# Glossary\n\nWe follow a corrective action plan (CAP) and keep a batch file.",
};
const place = project(FILES);

let base;
beforeAll(async () => {
  base = await openSynced(place);
});

const explain = async (where, query) =>
  (await kb(where, "search", "--explain", "--json", query)).json().explanation;

test.each([
  ["Übung", "de/a.md"],
  ["Prüfung", "de/b.md"],
  ["Tür", "de/c.md"],
  ["Türen", "de/c.md"],
  ["Finanzamt", "de/e.md"],
  ["Sicherung", "de/f.md"],
  ["kapı", "tr/a.md"],
  ['"kapı her sabah"', "tr/a.md"],
  ["KAPILAR", "tr/a.md"],
  ["anahtar", "tr/b.md"],
  ["görevli", "tr/b.md"],
  ["izinleri", "tr/c.md"],
  ["25000", "n/comma.md"],
  ["25.000", "n/comma.md"],
  ["36,000", "n/plain.md"],
  ["36 000", "n/plain.md"],
  ["36'000", "n/plain.md"],
  ["47000", "n/dot.md"],
  ["58000", "n/space.md"],
  ["1269000", "n/swiss.md"],
  ["limit of 25000 a year", "n/comma.md"],
  ["443", "n/ports.md"],
  ["192.168.100.200", "n/ports.md"],
  ["64 GB", "u/joined.md"],
  ["1.5 kg", "u/joined.md"],
  ["48GB", "u/apart.md"],
  ["250ms", "u/apart.md"],
  ["laptop with 64 GB", "u/joined.md"],
  ["https://wiki.example.com/team/on", "l/team.md"],
  ["which page links to wiki.example.com/team/onb?", "l/team.md"],
  ["grafana.example.com/d/abc", "l/board.md"],
  ["https://grafana.exa", "l/board.md"],
  ["facilities-desk@", "l/mail.md"],
  ["facilities-desk@exam", "l/mail.md"],
  ["https://api.example.com/v2/inv", "l/shown.md"],
  ["https://tickets.example.com/12", "l/twelve.md"],
])("%s finds %s first", async (query, id) => {
  expect(documents(await base.search({ query }))[0]).toBe(`docs:${id}`);
});

test.each([
  ["Who runs Hermes?", "network team"],
  ["Who runs Janus?", "platform team"],
])("%s is answered from the text of the page with that alias", async (question, wanted) => {
  const { status, answer } = await base.ask({ question });
  expect([status, answer]).toEqual(["answered", expect.stringContaining(wanted)]);
  expect(answer).not.toContain("aliases");
});

test.each([
  ["Übungen", "de/a.md"],
  ["Stromrechnungen", "de/g.md"],
])("the plural %s finds %s first", async (query, id) => {
  expect(documents(await base.search({ query }))[0]).toBe(`docs:${id}`);
});

test("the English models find those words too", async () => {
  const named = {
    embedding: { model: ENGLISH_PAIR.embedder },
    rerank: { model: ENGLISH_PAIR.reranker },
  };
  const english = await openSynced(project(FILES, named));
  for (const [query, id] of [
    ["Übung", "de/a.md"],
    ["kapı", "tr/a.md"],
    ["25000", "n/comma.md"],
    ["64 GB", "u/joined.md"],
  ]) {
    expect([query, documents(await english.search({ query }))[0]]).toEqual([query, `docs:${id}`]);
  }
});

describe.each([
  ["with the reranker", {}],
  ["without it", { rerank: false }],
])("other spellings, %s", (_, settings) => {
  beforeAll(() => place.configure(settings));

  test.each([
    ["kubectl holdiay", "kubectl holdiay (holiday)"],
    ["when do we hold a retro", "when do we hold a retro (retrospective)"],
    ["is there a contrast", "is there a contrast"],
    ["is there a cap", "is there a cap"],
    ["où est le contrat", "où est le contrat"],
    ["contrat signé", "contrat signé"],
    ["wo ist die rechnnug", "wo ist die rechnnug (rechnung)"],
  ])("%s is read as %s", async (query, read) => {
    expect((await explain(place, query)).query).toBe(read);
  });
});
