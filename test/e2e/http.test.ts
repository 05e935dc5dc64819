import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";
import { tempDir } from "../support/files.js";
import { HANDBOOK } from "../support/handbook.js";
import {
  atEnd,
  bearer,
  call,
  connectHttp,
  documents,
  eventually,
  kb,
  openSynced,
  project,
  ROOT,
  serveHttp,
} from "../support/kb.js";
import { listen } from "../support/loopback.js";

const [ADA, BOB] = ["token-of-ada", "token-of-bob"];
const users = {
  ada: { groups: ["board"], operator: true, token: ADA },
  bob: { token: `sha256:${createHash("sha256").update(BOB).digest("hex")}` },
};
const place = project(
  {
    ...HANDBOOK,
    "board.md": "---\nreaders: [group:board]\n---\n# Merger\n\nWe buy Initech.",
    "empty.md": "",
  },
  { users, http: { auditLog: "audit.log", publicUrl: "https://kb.example.com" } },
);
beforeAll(() => openSynced(place));

/** `fetch` would not send a Host of the caller's choosing. */
function statusWith(url: string, headers: Record<string, string>) {
  return new Promise((resolve, reject) => {
    request(url, { headers }, (response) => resolve(response.resume().statusCode))
      .on("error", reject)
      .end();
  });
}

describe("a team server", () => {
  let server;
  beforeAll(async () => {
    place.configure();
    server = await serveHttp(place, "--read-only");
  });

  test.each([{}, { versionNegotiation: { mode: "auto" } }])(
    "shows each person their own view (%j)",
    async (options) => {
      const [ada, bob] = [
        await connectHttp(server.url, ADA, options),
        await connectHttp(server.url, BOB, options),
      ];
      const query = { query: "merger Initech" };
      const posing = await call(bob, "search_knowledge", {
        ...query,
        as: "ada",
        groups: ["board"],
      });
      expect([posing.isError, posing.passages]).toEqual([true, undefined]);
      const [forAda, forBob] = await Promise.all(
        [ada, bob].map((one) => call(one, "search_knowledge", query)),
      );
      expect(documents(forAda)[0]).toBe("docs:board.md");
      expect(JSON.stringify([forBob, await bob.listResources()])).not.toMatch(/board|Initech/);
      expect(
        (await server.post("/api/tools/read_document", { document: "docs:board.md" }, BOB)).status,
      ).toBe(404);
    },
  );

  test("wants a token everywhere but the page's files and /healthz", async () => {
    for (const token of [undefined, "wrong", users.bob.token]) {
      for (const path of ["/mcp", "/metrics", "/api/status", "/api/gaps"]) {
        const { status, headers } = await server.get(path, token);
        expect([status, headers.get("www-authenticate")]).toEqual([
          401,
          expect.stringMatching(/^Bearer/),
        ]);
      }
    }
    for (const path of ["/", "/healthz"]) expect((await server.get(path)).status).toBe(200);
    expect(await (await server.get("/metrics", BOB)).text()).toMatch(
      /kb_http_requests_total\{route="mcp",status="401"\} 3/,
    );
  });

  test("keeps operator details for operators", async () => {
    expect(await (await server.get("/api/status", ADA)).text()).toContain("empty.md");
    const plain = await (await server.get("/api/status", BOB)).json();
    expect(plain.sources).toEqual([
      { name: "docs", type: "markdown", documents: 7, synced_at: expect.any(String) },
    ]);
    expect([plain.index, (await server.get("/api/gaps", BOB)).status]).toEqual([undefined, 403]);
  });

  test("checks Host, Origin, and the size and form of a body", async () => {
    const status = (headers) =>
      statusWith(`${server.url}/api/status`, { ...bearer(ADA), ...headers });
    expect(await status({ host: "kb.example.com", origin: "https://kb.example.com" })).toBe(200);
    expect(await status({ host: "evil.example" })).toBe(403);
    expect(await status({ origin: "https://evil.example" })).toBe(403);
    expect((await server.post("/mcp", "x".repeat(300_000), ADA)).status).toBe(413);
    for (const body of [null, { query: 5 }])
      expect((await server.post("/api/tools/search_knowledge", body, ADA)).status).toBe(400);
    expect((await server.post("/webhooks/docs", {})).status).toBe(405);
  });

  test("audits each use under its request id, and logs no secret", async () => {
    const key = ["AKIA", "Q3EGUZ7NB4XK2LMP"].join("");
    const response = await server.post(
      "/api/tools/search_knowledge",
      { query: `holiday ${key}`, limit: 1 },
      BOB,
    );
    const requestId = response.headers.get("x-request-id");
    const audit = readFileSync(join(place.dir, "audit.log"), "utf8");
    expect(JSON.parse(audit.trim().split("\n").at(-1)!)).toMatchObject({
      time: expect.any(String),
      requestId,
      user: "bob",
      tool: "search_knowledge",
      documents: ["docs:people/leave.md"],
      outcome: "ok",
    });
    await eventually(() => server.output.stderr).toContain(requestId);
    expect(server.output.stderr + audit).not.toMatch(new RegExp(`${ADA}|${BOB}|${key}|holiday`));

    place.configure({ http: { auditLog: "audit.log", auditQuestions: true } });
    await eventually(() => server.output.stderr).toContain("Applied the changes");
    await server.found(`holiday ${key}`, BOB);
    expect(readFileSync(join(place.dir, "audit.log"), "utf8")).toContain('"holiday [masked]"');
  });
});

test("an address list believes a forwarded address only from a trusted proxy", async () => {
  const statuses = async (http) => {
    place.configure({ http: { allowedIps: ["10.0.0.0/8"], ...http } });
    const server = await serveHttp(place, "--read-only");
    const from = (address) => statusWith(server.url, { "x-forwarded-for": address });
    const found = [
      await from("10.1.2.3"),
      await from("10.1.2.3, 192.0.2.1"),
      await from("nonsense"),
    ];
    await server.stop();
    return found;
  };
  expect(await statuses({})).toEqual([403, 403, 403]);
  expect(await statuses({ trustedProxies: ["127.0.0.1"] })).toEqual([200, 403, 403]);
});

test("rate, overload and time are limited, and a stop lets requests end", async () => {
  const waiting: (() => void)[] = [];
  const slow = await listen(
    () => new Promise((resolve) => waiting.push(() => resolve(Response.json({})))),
  );
  atEnd(slow.close);
  place.configure({
    answer: { url: slow.url, model: "m" },
    http: { requestsPerMinute: 8, maxWaiting: 2, timeoutSeconds: 6 },
  });
  const server = await serveHttp(place, "--read-only");
  const ask = () =>
    server.post("/api/tools/ask_knowledge", { question: "How many days of paid holiday?" }, ADA);

  const statuses = [];
  for (let n = 0; n < 8; n++) statuses.push((await server.get("/api/status", BOB)).status);
  const limited = await server.get("/api/status", BOB);
  expect([...new Set(statuses), limited.status]).toEqual([200, 429]);
  expect(Number(limited.headers.get("retry-after"))).toBeGreaterThan(0);

  const stuck = [ask(), ask()];
  await eventually(() => waiting.length).toBe(2);
  const shed = await ask();
  expect([shed.status, shed.headers.get("retry-after")]).toEqual([503, "1"]);
  for (const late of stuck) expect((await (await late).json()).error).toContain("over 6 seconds");
  for (const release of waiting.splice(0)) release();
  await eventually(async () => (await server.get("/api/status", ADA)).status).toBe(200);

  const last = ask();
  await eventually(() => waiting.length).toBe(1);
  const stopped = server.stop();
  await eventually(() =>
    server.get("/healthz").then(
      () => "open",
      () => "closed",
    ),
  ).toBe("closed");
  waiting[0]!();
  expect([(await last).status, (await stopped).code]).toEqual([200, 0]);
});

test("a call is cancelled when its client goes, or withdraws it", async () => {
  const waiting: (() => void)[] = [];
  const slow = await listen(
    () => new Promise((resolve) => waiting.push(() => resolve(Response.json({})))),
  );
  atEnd(slow.close);
  const auditLog = join(tempDir(), "audit.log");
  place.configure({ answer: { url: slow.url, model: "m" }, http: { auditLog } });
  const server = await serveHttp(place, "--read-only");
  const question = { question: "How many days of paid holiday?" };
  const overMcp = (options) => async (signal) => {
    const client = await connectHttp(server.url, ADA, options);
    return client.callTool({ name: "ask_knowledge", arguments: question }, { signal });
  };
  const fromPage = (signal) =>
    fetch(`${server.url}/api/tools/ask_knowledge`, {
      method: "POST",
      body: JSON.stringify(question),
      headers: bearer(ADA),
      signal,
    });

  for (const ask of [fromPage, overMcp({}), overMcp({ versionNegotiation: { mode: "auto" } })]) {
    const gone = new AbortController();
    const asking = ask(gone.signal);
    await eventually(() => waiting.length).toBe(1);
    gone.abort();
    await expect(asking).rejects.toThrow();
    await eventually(() => readFileSync(auditLog, "utf8")).toContain('"outcome":"cancelled"');
    writeFileSync(auditLog, "");
    waiting.pop()!();
  }
  await server.stop();
});

test("it refuses to start on a network without authentication, or with readers unstated", async () => {
  const exposed = await kb(project(HANDBOOK), "serve", "--http", "0.0.0.0:0");
  expect([exposed.code, exposed.stderr]).toEqual([2, expect.stringContaining("loopback only")]);
  const http = { publicUrl: "https://kb.example.com" };
  const proxied = await kb(project(HANDBOOK, { http }), "serve", "--http", "0");
  expect([proxied.code, proxied.stderr]).toEqual([2, expect.stringContaining("behind a proxy")]);
  const unstated = await kb(
    project(HANDBOOK, { sources: { docs: { type: "markdown", path: "docs" } } }),
    "serve",
    "--http",
    "0",
  );
  expect([unstated.code, unstated.stderr]).toEqual([
    2,
    expect.stringContaining("must state its readers"),
  ]);
});

describe("the official conformance suite", () => {
  let server;
  beforeAll(async () => {
    place.configure({ users: {}, http: {} });
    server = await serveHttp(place, "--read-only");
  });

  // Its other scenarios need tools and resources of its own.
  const SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "prompts-list",
    "completion-complete",
    "dns-rebinding-protection",
  ];
  test.each(SCENARIOS)("%s", async (scenario) => {
    const args = ["server", "--url", `${server.url}/mcp`, "--scenario", scenario];
    const { stdout } = await promisify(execFile)(
      join(ROOT, "node_modules/.bin/conformance"),
      args,
      { cwd: tempDir() },
    );
    expect(stdout).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed/);
  });
});
