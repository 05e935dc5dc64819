import { spawn, spawnSync } from "node:child_process";
import { createHmac } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../support/files.js";
import { HANDBOOK } from "../support/handbook.js";
import { eventually, follow, kb, project, serveHttp } from "../support/kb.js";
import { freePort } from "../support/loopback.js";
import { lacks } from "../support/programs.js";

/** conda-forge has SeaweedFS. KB_WEED names its program, if that is not on the PATH. */
const WEED = process.env.KB_WEED ?? "weed";
const hasSeaweed = spawnSync(WEED, ["version"]).status === 0;
const credentials = { accessKey: "test-access", secretKey: "test-secret" };

/** A real S3 server on loopback, with one bucket. */
async function startS3() {
  const identities = [
    { name: "test", credentials: [credentials], actions: ["Admin", "Read", "Write", "List"] },
  ];
  const dir = tempDir({ "s3.json": JSON.stringify({ identities }) });
  const ports: Record<string, number> = {};
  for (const part of ["master", "volume", "filer", "s3"]) {
    for (const name of [`${part}.port`, `${part}.port.grpc`]) ports[name] = await freePort();
  }
  const flags = {
    ...ports,
    dir,
    ip: "127.0.0.1",
    "ip.bind": "127.0.0.1",
    "master.telemetry": false,
    "master.volumeSizeLimitMB": 64,
    "volume.max": 20,
    s3: true,
    "s3.port.iceberg": 0,
    "s3.config": join(dir, "s3.json"),
  };
  const args = Object.entries(flags).map(([name, value]) => `-${name}=${value}`);
  const server = follow(spawn(WEED, ["server", ...args], { cwd: dir }));
  const status = (port, path, method = "GET") =>
    fetch(`http://127.0.0.1:${port}${path}`, { method }).then(
      ({ status }) => status,
      () => 0,
    );
  await eventually(() => status(ports["s3.port"], "/"), 90_000).toBe(403);
  expect(await status(ports["filer.port"], "/buckets/team/", "POST")).toBe(201);
  return { server, endpoint: `http://127.0.0.1:${ports["s3.port"]}` };
}

test.skipIf(lacks("SeaweedFS", hasSeaweed))(
  "two replicas serve what one writer keeps in S3",
  { timeout: 240_000 },
  async ({ onTestFinished }) => {
    const { server, endpoint } = await startS3();
    const storageOptions = {
      awsAccessKeyId: credentials.accessKey,
      awsSecretAccessKey: credentials.secretKey,
      awsRegion: "us-east-1",
      awsEndpoint: endpoint,
      allowHttp: true,
    };
    const users = { ada: { token: "ada", groups: ["board"] }, bob: { token: "bob" } };
    const common = { store: "s3://team/kb", storageOptions, workDir: "work", rerank: false, users };
    const docs = {
      type: "markdown",
      path: "docs",
      readers: "everyone",
      watch: false,
      webhookSecret: "s",
    };
    const place = project(HANDBOOK, { ...common, sources: { docs } });

    // Two first syncs at once: the lease lets one write, and the other finds nothing to do.
    const syncs = await Promise.all([kb(place, "sync", "--json"), kb(place, "sync", "--json")]);
    expect(syncs.map(({ code, stderr }) => code && stderr)).toEqual([0, 0]);
    expect(syncs.map(({ json }) => json().sources[0].added).sort()).toEqual([0, 7]);

    const homes = [
      project({}, { ...common, sources: {} }),
      project({}, { ...common, sources: {} }),
    ];
    const replicas = await Promise.all(homes.map((home) => serveHttp(home, "--read-only")));
    const writer = await serveHttp(place);
    onTestFinished(async () => {
      await Promise.all([writer, ...replicas].map((one) => one.stop()));
      await server.stop("SIGKILL");
    });
    for (const replica of replicas)
      expect(await replica.found("vacation", "bob")).toContain("27 days");

    writeFiles(place.docs, {
      "people/leave.md": "---\nreaders: [group:board]\n---\nNow 31 days of holiday.",
    });
    const headers = {
      "x-hub-signature-256": `sha256=${createHmac("sha256", "s").update("{}").digest("hex")}`,
    };
    await fetch(`${writer.url}/webhooks/docs`, { method: "POST", body: "{}", headers });
    for (const replica of replicas) {
      await eventually(() => replica.found("holiday", "ada")).toContain("31 days");
      expect(await replica.found("holiday", "bob")).not.toMatch(/27 days|31 days/);
      await replica.post("/api/tools/ask_knowledge", { question: "Is there a gym?" }, "bob");
    }
    expect(homes.map(({ dir }) => existsSync(join(dir, "work")))).toEqual([false, false]);

    const denied = project(
      {},
      { ...common, storageOptions: { ...storageOptions, awsSecretAccessKey: "wrong-secret" } },
    );
    const { code, stderr } = await kb(denied, "search", "holiday");
    expect([code, stderr]).toEqual([1, expect.stringContaining("credentials")]);
    expect(stderr).not.toContain("wrong-secret");
  },
);
