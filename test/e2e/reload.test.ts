import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { beforeAll, describe, expect, test } from "vitest";
import {
  atEnd,
  call,
  ENV,
  eventually,
  KB,
  open,
  openSynced,
  project,
  serveHttp,
  start,
} from "../support/kb.js";

const [ADA, BOB] = ["token-of-ada", "token-of-bob"];
const ada = { token: ADA, groups: ["board"], operator: true };
const docs = { type: "markdown", path: "docs", readers: "everyone", watch: false };
const place = project(
  {
    "open.md": "The canteen opens at noon.",
    "hr/pay.md": "Salaries are paid monthly.",
    "board.md": "---\nreaders: [group:board]\n---\nWe buy Initech.",
  },
  { sources: { docs }, users: { ada, bob: { token: BOB } }, rerank: false },
);

beforeAll(() => openSynced(place));

describe("a server on HTTP", () => {
  let server;
  beforeAll(async () => {
    server = await serveHttp(place, "--read-only");
  });

  const status = async (token?) => (await server.get("/api/status", token)).status;
  const notes = async (token) =>
    (await (await server.get("/api/status", token)).json()).notes.join();
  const canRead = async (name, token) =>
    (await server.post("/api/tools/read_document", { document: `docs:${name}` }, token)).ok;

  test("follows groups, readers, folders and tokens", async () => {
    expect([await canRead("board.md", ADA), await canRead("board.md", BOB)]).toEqual([true, false]);
    place.configure({ users: { ada: { token: ADA }, bob: { token: BOB, groups: ["board"] } } });
    await eventually(() => canRead("board.md", BOB)).toBe(true);
    expect(await canRead("board.md", ADA)).toBe(false);

    place.configure({ sources: { docs: { ...docs, readers: ["user:ada"] } } });
    await eventually(() => canRead("open.md", BOB)).toBe(false);
    expect(await canRead("open.md", ADA)).toBe(true);

    place.configure({ sources: { docs: { ...docs, folders: { hr: ["group:board"] } } } });
    await eventually(() => canRead("open.md", BOB)).toBe(true);
    expect([await canRead("hr/pay.md", ADA), await canRead("hr/pay.md", BOB)]).toEqual([
      true,
      false,
    ]);

    place.configure({ users: { ada } });
    await eventually(() => status(BOB)).toBe(401);
    expect(await status(ADA)).toBe(200);
  });

  test.each([
    ["is not YAML", () => writeFileSync(place.config, "users: [\n"), /line \d+/],
    ["is empty", () => writeFileSync(place.config, ""), /is empty/],
    ["is gone", () => rmSync(place.config), /There is no .*kb.yaml/],
    [
      "states no readers",
      () => place.configure({ sources: { docs: { ...docs, readers: undefined } } }),
      /must state its readers/,
    ],
  ])("keeps its settings and says so if the file %s", async (_, edit, reason) => {
    edit();
    await eventually(() => notes(ADA)).toMatch(reason);
    expect([await status(), await status(BOB), await canRead("board.md", ADA)]).toEqual([
      401,
      401,
      true,
    ]);
  });

  test("takes up a mended file, also one that is renamed into place", async () => {
    const mended = `\ufeff${JSON.stringify({ sources: { docs }, users: { ada }, rerank: false })}\r\n`;
    writeFileSync(`${place.config}.new`, mended);
    renameSync(`${place.config}.new`, place.config);
    await eventually(() => notes(ADA)).not.toContain("kb.yaml");
  });

  test("applies what an edit takes away, although a variable in it is missing", async () => {
    const refusals = async () =>
      /^kb_config_edit_refused (\d)/m.exec(await (await server.get("/metrics", ADA)).text())![1];
    const eve = { token: "token-of-eve" };
    place.configure({ users: { ada, eve, bob: { token: BOB } } });
    await eventually(() => status(BOB)).toBe(200);
    expect(await refusals()).toBe("0");

    const unset = "${KB_TEST_UNSET}";
    place.configure({
      users: { ada: { ...ada, groups: [unset] }, eve: { token: unset }, new: { token: unset } },
      sources: {
        docs: { ...docs, webhookSecret: unset, folders: { hr: ["user:eve", `user:${unset}`] } },
        wiki: { type: "notion", token: unset, readers: "everyone" },
      },
    });
    await eventually(refusals).toBe("1");
    const tokens = [BOB, eve.token, "https://unset.invalid"];
    expect(await Promise.all(tokens.map(status))).toEqual([401, 401, 401]);
    const pages = ["open.md", "board.md", "hr/pay.md"];
    expect(await Promise.all(pages.map((page) => canRead(page, ADA)))).toEqual([
      true,
      false,
      false,
    ]);
    expect(await notes(ADA)).toMatch(/KB_TEST_UNSET is not set.*has been applied/);

    place.configure({ users: { ada } });
    await eventually(refusals).toBe("0");
  });

  test("opens another store", async () => {
    place.configure({ store: "elsewhere" });
    await eventually(() => canRead("open.md", ADA)).toBe(false);
    place.configure();
    await eventually(() => canRead("open.md", ADA)).toBe(true);
  });

  test("refuses everyone once the last token is removed", async () => {
    place.configure({ users: {} });
    await eventually(() => status(ADA)).toBe(401);
    expect(await status()).toBe(401);
    expect((await (await server.get("/api/sign-in")).json()).required).toBe(true);
    await server.stop();
  });
});

test("a server on stdio follows groups and sources, and tells of a broken file", async () => {
  place.configure();
  const client = new Client({ name: "test", version: "1" });
  const args = [KB, "serve", "--read-only", "--as", "ada", "--config", place.config];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, env: ENV, stderr: "ignore" }),
  );
  atEnd(() => client.close());
  const counts = async () =>
    (await call(client, "list_sources")).sources.map(({ documents }) => documents);

  expect(await counts()).toEqual([3]);
  place.configure({ users: {} });
  await eventually(counts).toEqual([2]);

  writeFileSync(place.config, "users: [\n");
  await eventually(async () => (await call(client, "list_sources")).readable).toMatch(/line \d+/);
  place.configure({ sources: {} });
  await eventually(counts).toEqual([]);
  await client.close();
});

test("kb sync --watch follows a new source and a new schedule", async () => {
  place.configure();
  const watch = start(["sync", "--watch"], { cwd: place.dir });
  await eventually(() => watch.output.stderr).toContain("Watching");

  mkdirSync(join(place.dir, "more"));
  writeFileSync(join(place.dir, "more/a.md"), "Bicycles go in the yard.");
  const more = { ...docs, path: "more", schedule: "* * * * * *" };
  place.configure({ sources: { docs, more } });
  const base = await open(place);
  const read = (document) => base.read({ document }).then(({ text }) => text, String);
  await eventually(() => read("more:a.md")).toContain("Bicycles");

  writeFileSync(join(place.dir, "more/b.md"), "Dogs are welcome.");
  await eventually(() => read("more:b.md")).toContain("Dogs");
  expect((await watch.stop()).code).toBe(0);
});
