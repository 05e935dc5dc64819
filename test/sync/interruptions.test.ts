import { spawn } from "node:child_process";
import { expect, test } from "vitest";
import { loadConfig } from "../../src/config/config.js";
import { Store } from "../../src/store/store.js";
import { Writer } from "../../src/store/writer.js";
import { writeFiles } from "../support/files.js";
import { HANDBOOK, manyPages } from "../support/handbook.js";
import {
  documents,
  ENV,
  eventually,
  follow,
  KB,
  kb,
  open,
  openSynced,
  project,
  start,
} from "../support/kb.js";

const long = (n) =>
  `Widget ${n} is kept on a shelf. ${"It is dusted and counted every week. ".repeat(15)}`;

test.each<NodeJS.Signals>(["SIGINT", "SIGKILL"])(
  "after %s the text is searchable and the next sync goes on",
  async (signal) => {
    const place = project(manyPages(150, long));
    const base = await open(place);
    await base.listSources();
    const sync = start(["sync"], { cwd: place.dir });
    await eventually(async () => (await base.listSources()).sources[0]!.synced_at).not.toBeNull();
    expect((await sync.stop(signal)).code).not.toBe(0);

    const halfBuilt = await base.search({ query: "widget 149" });
    expect(documents(halfBuilt)[0]).toBe("docs:page-149.md");
    expect(halfBuilt.notes.join()).toMatch(/still being built: \d+ of 150/);
    const next = await kb(place, "sync", "--json");
    expect(next.stderr).not.toContain("Waiting");
    expect(next.json().sources[0]).toMatchObject({ added: 0, unchanged: 150 });
    expect((await base.search({ query: "widget 149" })).notes).toEqual([]);
  },
);

test("a second sync says who holds the lock, and waits", async () => {
  const place = project(HANDBOOK);
  const writer = (await Writer.tryOpen(
    new Store(await loadConfig({ config: place.config })),
    () => {},
  )) as Writer;
  const second = start(["sync", "--json"], { cwd: place.dir });
  await eventually(() => second.output.stderr).toContain(
    `Waiting for the sync in process ${process.pid}`,
  );
  await writer.release();
  expect((await second.ended).json().sources[0].added).toBe(7);
});

test("a write that the disk refuses is a clear error, and leaves the index usable", async () => {
  const place = project(HANDBOOK);
  const base = await openSynced(place);
  writeFiles(place.docs, manyPages(40, long));
  // A limit on file size fails a write part-way, as a full disk does, and needs no privilege.
  const script = `ulimit -f 30; exec "$@"`;
  const node = [process.execPath, "--import", "data:text/javascript,process.on('SIGXFSZ',()=>{})"];
  const limited = spawn("sh", ["-c", script, "sh", ...node, KB, "sync"], {
    cwd: place.dir,
    env: ENV,
  });
  const { code, stdout, stderr } = await follow(limited).ended;
  expect(code).toBe(1);
  expect(stdout + stderr).toMatch(/Cannot write to the store.*disk has room/);
  expect(documents(await base.search({ query: "holiday" }))[0]).toBe("docs:people/leave.md");
  expect((await base.sync()).sources[0]).toMatchObject({ added: 40, unchanged: 7 });
});

test("a store that cannot be made is a clear error", async () => {
  const { code, stderr } = await kb(project(HANDBOOK, { store: "kb.yaml/store" }), "sync");
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^kb: Cannot write to the store/)]);
});
