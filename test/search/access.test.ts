import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadConfig, readerNamed } from "../../src/config/config.js";
import { SILENT } from "../../src/core/log.js";
import { Searcher } from "../../src/service/searcher.js";
import { FakeConfluence } from "../fakes/confluence.js";
import { manyPages } from "../support/handbook.js";
import { atEnd, documents, kb, open, openSynced, project } from "../support/kb.js";
import { openPages } from "../support/pages.js";

const only = (readers, text) => `---\nreaders: [${readers}]\n---\n${text}\n`;

async function confluence(edition: "cloud" | "data-center") {
  const wiki = await FakeConfluence.start(edition);
  atEnd(() => wiki.close());
  return {
    wiki,
    source: { type: "confluence", ...wiki.options, readers: "inherit", requestsPerSecond: 1000 },
  };
}

test("five permitted pages are found among 500 better ones that are forbidden", async () => {
  const copy = "The salary bands are reviewed by the board each spring, after the audit has ended.";
  const files = manyPages(5, (n) => `Note ${n} mentions a salary in passing.`);
  for (let n = 0; n < 500; n++)
    files[`hr/${n}.md`] = only("group:hr", `Salary bands ${n}: quetzal.`);
  files["a-secret-copy.md"] = only("group:hr", `# Salary bands\n\n${copy}`);
  files["open-copy.md"] = copy;
  files["broken.md"] = "---\nreaders: [group:hr\n---\nSalary bands for nobody.";
  const base = await open(project(files, { users: { hana: { groups: ["hr"] } } }));
  expect((await base.sync()).sources[0]!.skipped).toMatchObject([{ id: "broken.md" }]);

  const permitted = [0, 1, 2, 3, 4].map((n) => `docs:page-${n}.md`);
  const result = await base.search({ query: "salary bands", as: "eve" });
  expect(documents(result).sort()).toEqual(["docs:open-copy.md", ...permitted]);
  expect((await base.listSources({ as: "eve" })).sources[0]!.documents).toBe(6);
  expect((await base.listSources({ as: "hana" })).sources[0]!.documents).toBe(507);
  // Neither a spelling correction nor a name that looks like a rule opens anything.
  expect(JSON.stringify(await base.ask({ question: "quetzol" }))).not.toContain("quetzal");
  expect(JSON.stringify(await base.ask({ question: "quetzol", as: "hana" }))).toContain("quetzal");
  for (const as of ["group:hr", "hr", "eve') OR ('1'='1", "__proto__"]) {
    expect((await base.listSources({ as })).sources[0]!.documents).toBe(6);
  }
  const refusal = (id) =>
    base.read({ document: `docs:${id}` }).catch(({ message }) => message.replace(id, ""));
  expect(await refusal("hr/1.md")).toBe(await refusal("hr/none.md"));
});

test("groups of different sources, and of kb.yaml, never stand in for each other", async () => {
  const [one, two] = [await confluence("data-center"), await confluence("data-center")];
  one.wiki.setGroup("staff", ["ada"]);
  two.wiki.setGroup("staff", ["bob"]);
  two.wiki.setUser("bob", { email: undefined });
  one.wiki.add();
  two.wiki.add();
  const users = {
    "eve@example.com": { groups: ["staff"] },
    robert: { accounts: { two: "login-bob" } },
  };
  const base = await openSynced(
    project({}, { users, sources: { one: one.source, two: two.source } }),
  );
  const counts = async (as) =>
    (await base.listSources({ as })).sources.map(({ documents }) => documents);
  expect(await counts("Ada@Example.com")).toEqual([1, 0]);
  expect(await counts("robert")).toEqual([0, 1]);
  expect(await counts("eve@example.com")).toEqual([0, 0]);
});

test("kb access explains each level", async () => {
  const { wiki, source } = await confluence("cloud");
  wiki.setGroup("staff", ["ada", "bob"]);
  wiki.setGroup("leads", ["ada"]);
  const page = wiki.add({ parent: wiki.add({ type: "folder", read: { groups: ["leads"] } }) });
  const place = project({}, { sources: { wiki: source } });
  await openSynced(place);
  const { stdout } = await kb(place, "access", `wiki:${page}`, "--as", "bob@example.com");
  expect(stdout).toMatch(/^Denied.*\(staff\): passed.*\(leads\): refused/s);
  expect((await kb(place, "access", `wiki:${page}`, "--as", "ada@example.com")).stdout).toMatch(
    /^Allowed/,
  );
});

const EDITIONS = ["cloud", "data-center"] as const;

describe.each(EDITIONS)("Confluence %s", (edition) => {
  test("what people see equals a plain model of the rule, through random changes", async () => {
    const draws = fc.sample(fc.noBias(fc.nat()), { seed: edition.length, numRuns: 20_000 });
    const below = (limit: number) => draws.pop()! % limit;
    const some = (items: string[], oneIn: number) => items.filter(() => below(oneIn) === 0);
    const pick = (items: string[]) => items[below(items.length)]!;
    const people = Array.from({ length: 20 }, (_, n) => `person${n}`);
    const groups = ["red", "green", "blue", "grey"];
    const grant = () => ({ users: [pick(people), ...some(people, 8)], groups: some(groups, 2) });

    const { wiki, source } = await confluence(edition);
    wiki.setGroup("staff", people);
    for (const group of groups) wiki.setGroup(group, some(people, 2));
    wiki.setSpace("HR", grant());
    const pages = [wiki.add(), wiki.add({ space: "HR" })];
    while (pages.length < 60)
      pages.push(wiki.add({ parent: pick(pages), read: below(5) ? {} : grant() }));

    const grants = ({ users = [], groups = [] }: any, person: string) =>
      users.includes(person) || groups.some((group) => wiki.groups.get(group)!.includes(person));
    const mayRead = (person: string, id: string) => {
      const page = wiki.get(id);
      const restricted = [page, ...wiki.ancestors(page)].filter(({ read }) => read.users);
      return (
        grants(wiki.spaces.get(page.space)!.viewers, person) &&
        restricted.every(({ read }) => grants(read, person))
      );
    };

    const place = project({}, { sources: { wiki: source } });
    const base = await open(place);
    const config = await loadConfig({ config: place.config });
    const searcher = new Searcher(config, { log: SILENT });
    const verdicts = { allowed: 0, denied: 0 };
    for (let round = 0; round < 5; round++) {
      const [report] = (await base.sync()).sources;
      expect(report).toMatchObject({ listed: 60, failed: [], ...(round > 0 && { embedded: 0 }) });
      for (const person of people) {
        const seen = await searcher.catalogue(readerNamed(config, `${person}@example.com`));
        const wanted = pages.filter((id) => mayRead(person, id));
        expect(seen.map(({ document }) => document)).toEqual(wanted.map((id) => `wiki:${id}`));
        verdicts.allowed += wanted.length;
        verdicts.denied += pages.length - wanted.length;
      }
      wiki.setGroup(pick(groups), some(people, 2));
      wiki.setSpace("HR", grant());
      for (const id of some(pages, 6)) wiki.restrict(id, below(3) ? {} : grant());
      const moved = 2 + below(58);
      wiki.move(pages[moved]!, { parent: pick(pages.slice(0, moved)) });
    }
    expect(verdicts.allowed + verdicts.denied).toBe(6000);
    expect(Math.min(verdicts.allowed, verdicts.denied)).toBeGreaterThan(600);
  });
});

test("a store with the forbidden pages and one without give the same results", async () => {
  const draws = fc.sample(fc.noBias(fc.nat()), { seed: 15, numRuns: 2000 });
  const below = (limit: number) => draws.pop()! % limit;
  const pick = (items) => items[below(items.length)];

  // Whatever only forbidden pages have is spelled with "secret", and is near a permitted name.
  const pages: any[] = [];
  for (let n = 0; n < 48; n++) {
    const isSecret = below(3) === 0;
    const own = (word: string) => (isSecret && below(2) ? `${word} secret` : word);
    const title = own(`${pick(["Budget", "Hiring", "Launch"])} ${below(6)}`);
    const parent =
      n % 2 && below(4) ? pick(pages.filter((one) => one.source === "wiki")) : undefined;
    const folder = [own(pick(["plans", "teams"])), ...(below(2) ? [own("drafts")] : [])];
    const place =
      n % 2
        ? { source: "wiki", id: `${1000 + n}`, url: `https://a.example/spaces/A/pages/${1000 + n}` }
        : { source: "files", id: `${folder.join("/")}/page-${n % 8}-${n >> 4}.md`, folder };
    if (pages.some(({ id }) => id === place.id)) continue;
    pages.push({
      url: `https://files.example/${encodeURI(place.id)}`,
      ...place,
      title,
      above: parent ? [...parent.above, parent] : [],
      isSecret,
      access: isSecret ? [[`group:${pick(["board", "hr"])}`]] : pick([[], [["group:staff"]]]),
      tags: [own(pick(["policy", "guide"]))],
      author: own("Ada"),
      properties: { owner: own("platform") },
      updatedAt: `2026-01-${10 + below(9)}T00:00:00.000Z`,
    });
  }
  for (const page of pages) {
    const links = [
      `[a](${pick(pages).url})`,
      `[[${pick(pages).title}]]`,
      `[b](</${pick(pages).id}>)`,
    ];
    page.markdown = `Launch notes.\n\n## Links\n\n${links.join(" ")}`;
  }

  const storeOf = (keep) => {
    const sources = { files: [], wiki: [] };
    for (const { source, above, folder, isSecret: _, ...page } of pages.filter(keep)) {
      const kept = above.filter(keep);
      const path = folder ?? ["Space", ...kept.map(({ title }) => title)];
      sources[source].push({ ...page, path, ancestors: kept.map(({ id }) => id) });
    }
    return openPages(sources);
  };
  const [whole, without] = await Promise.all([
    storeOf(() => true),
    storeOf(({ isSecret }) => !isSecret),
  ]);

  const slip = (name: string) => `${name.slice(0, -2)}x${name.slice(-2)}`;
  const names = pages.flatMap(({ source, id, url, title }) => [`${source}:${id}`, url, title]);
  const places = pages.flatMap(({ source, id, folder, above }) => [
    `${source}:${(folder ?? ["Space", ...above.map(({ title }) => title)]).join("/")}/`,
    ...(folder ? [] : [`${source}:${id}`]),
  ]);
  const withSlips = (all: string[]) => [...new Set([...all, ...all.slice(0, 20).map(slip)])];
  const calls = [
    ["listSources", {}],
    ["listDocuments", { sort: "updated", limit: 5 }],
    ["listDocuments", { title: "secret" }],
    ...["policy", "policy secret", "guide secre"].map((tag) => ["listDocuments", { tags: [tag] }]),
    ...withSlips(places).flatMap((under) => [
      ["listDocuments", { under }],
      ["listDocuments", { under, children: true }],
    ]),
    ...places.slice(0, 8).map((under) => ["search", { query: "launch notes", under, limit: 50 }]),
    ...withSlips(names).map((document) => ["read", { document }]),
  ] as [string, object][];

  const outcome = async (base, [method, request], groups) => {
    const as = { name: "eve", groups };
    const result = await base[method]({ ...request, as }).catch(({ message }) => ({ message }));
    for (const source of result.sources ?? []) delete source.synced_at;
    // Scores draw on the word counts of the whole index, so only what a passage shows is compared.
    const passages = result.passages?.map(({ document, path }) => `${document} ${path}`).sort();
    return { ...result, passages };
  };
  const changedByAccess = [];
  for (const [index, call] of calls.entries()) {
    const [seen, wanted] = await Promise.all(
      [whole, without].map((base) => outcome(base, call, ["staff"])),
    );
    expect(seen, JSON.stringify(call)).toEqual(wanted);
    // A sample shows that these calls do reach the forbidden pages, for those who may read them.
    if (index % 5 > 0) continue;
    const all = await outcome(whole, call, ["staff", "board", "hr"]);
    changedByAccess.push(JSON.stringify(all) !== JSON.stringify(seen));
  }
  expect(changedByAccess.filter(Boolean).length).toBeGreaterThan(changedByAccess.length / 2);
});
