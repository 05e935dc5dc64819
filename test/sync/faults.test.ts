import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { NotFoundError } from "../../src/index.js";
import { FakeConfluence } from "../fakes/confluence.js";
import { atEnd, open, openSynced, project, start } from "../support/kb.js";
import { contentOf } from "../support/rows.js";

/** `npm run test:faults` is the long form. */
const KILLS = Number(process.env.KB_KILLS ?? 4);
const SECTIONS = 3;

test(`after ${KILLS} kills amid edits and faults, the index equals a fresh one`, {
  timeout: 60_000 + KILLS * 15_000,
}, async () => {
  const draws = fc.sample(fc.noBias(fc.nat()), { seed: 20261226, numRuns: 1000 + KILLS * 200 });
  const below = (limit: number) => draws.pop()! % limit;
  const pick = <Item>(items: Item[]) => items[below(items.length)]!;

  const wiki = await FakeConfluence.start("cloud");
  atEnd(() => wiki.close());
  wiki.pageSize = 20;
  wiki.setGroup("staff", ["ada", "bob"]);
  wiki.setGroup("leads", ["ada"]);
  let edition = 0;
  /** Every section names the edition, so that a mixture of two would show. */
  const body = () => {
    edition++;
    const section = (_, n) => `<h2>Part ${n}</h2><p>Report edition${edition} part ${n}.</p>`;
    return Array.from({ length: SECTIONS }, section).join("");
  };
  const pages = () => wiki.select(({ status }) => status === "current").map(({ id }) => id);
  for (let n = 0; n < 30; n++)
    wiki.add({ body: body(), parent: n % 3 ? pick(pages()) : undefined });
  const changes = [
    () => wiki.edit(pick(pages()), { body: body() }),
    () => wiki.edit(pick(pages()), { body: body() }),
    () => wiki.add({ body: body(), parent: pick(pages()) }),
    () => pages().length > 20 && wiki.trash(pick(pages())),
    () => wiki.restrict(pick(pages()), pick([{}, {}, { groups: ["leads"] }, { users: ["bob"] }])),
    () => wiki.setGroup("leads", pick([["ada"], ["ada", "bob"]])),
    () => wiki.fail({ answer: pick([429, 500, "cut" as const]), retryAfter: 0 }),
  ];

  const source = {
    type: "confluence",
    ...wiki.options,
    readers: "inherit",
    requestsPerSecond: 1000,
  };
  const settings = { rerank: false, sources: { wiki: source } };
  const place = project({}, settings);
  const base = await open(place);
  const as = "ada@example.com";
  let isRunning = true;
  let passagesSeen = 0;
  const reading = (async () => {
    while (isRunning) {
      const { passages } = await base.search({ query: `report edition${edition}`, limit: 30, as });
      const editions = new Map<string, Set<string>>();
      for (const { document, text } of passages) {
        for (const name of text.match(/edition\d+/g) ?? []) {
          editions.set(document, (editions.get(document) ?? new Set()).add(name));
        }
      }
      for (const names of editions.values()) expect(names.size).toBe(1);
      passagesSeen += passages.length;
      const whole = await (passages[0] &&
        base.read({ document: passages[0].document, as }).catch((error) => {
          if (!(error instanceof NotFoundError)) throw error;
        }));
      if (whole) expect(whole.text.match(/edition\d+/g)).toHaveLength(SECTIONS);
      await sleep(150);
    }
  })();
  reading.catch(() => (isRunning = false));

  // Kills are spread over the time that a sync takes on this machine.
  let usualMs = 3000;
  for (let kills = 0; kills < KILLS && isRunning; ) {
    for (let n = 0; n < 8; n++) pick(changes)();
    const started = Date.now();
    const sync = start(["sync", "--allow-deletes"], { cwd: place.dir });
    const ended = await Promise.race([sync.ended, sleep(usualMs * (0.25 + below(90) / 100))]);
    if (ended) usualMs = Date.now() - started;
    else {
      await sync.stop("SIGKILL");
      usualMs *= 1.05;
      kills++;
    }
    if (ended && ended.code !== 0) expect(ended.stdout + ended.stderr).not.toMatch(/store/);
  }

  wiki.clearFaults();
  await openSynced(place);
  await sleep(500);
  isRunning = false;
  await reading;
  expect(passagesSeen).toBeGreaterThan(0);
  const fresh = project({}, settings);
  await openSynced(fresh);
  const [worn, expected] = [await contentOf(place), await contentOf(fresh)];
  // Row by row, since a difference in the whole is too large to be shown.
  expect(worn.rows.map(({ key }) => key)).toEqual(expected.rows.map(({ key }) => key));
  for (const [index, row] of worn.rows.entries()) expect(row).toEqual(expected.rows[index]);
  // A group stays in the directory for a while after the last rule that named it has gone.
  const { accounts, groups } = expected.directories.get("wiki")!;
  expect(worn.directories.get("wiki")).toEqual({
    accounts,
    groups: expect.arrayContaining(groups),
  });
});
