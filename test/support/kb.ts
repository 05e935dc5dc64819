import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { afterAll, expect, vi } from "vitest";
import { stringify } from "yaml";
import { openKnowledgeBase } from "../../src/index.js";
import { modelCache } from "../../src/models/hub.js";
import { tempDir } from "./files.js";
import { listen } from "./loopback.js";

export const ROOT = resolve(import.meta.dirname, "../..");
export const KB = join(ROOT, "dist/src/cli/kb.js");

/** Stores made by --dir go to a folder of the test's own. The models stay where they are. */
export const ENV = { ...process.env, KB_MODEL_DIR: modelCache(), XDG_CACHE_HOME: tempDir() };

const cleanups: (() => unknown)[] = [];
afterAll(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
});

export function atEnd(cleanup: () => unknown) {
  cleanups.push(cleanup);
}

/** A folder with a kb.yaml and, unless `settings` has sources, the source `docs` of these files. */
export function project(
  files: Record<string, string> = {},
  settings: Record<string, unknown> = {},
) {
  const inDocs = Object.entries(files).map(([name, text]) => [`docs/${name}`, text]);
  const dir = tempDir(Object.fromEntries(inDocs));
  const config = join(dir, "kb.yaml");
  const sources = { docs: { type: "markdown", path: "docs", readers: "everyone" } };
  const configure = (changes = {}) =>
    writeFileSync(config, stringify({ sources, ...settings, ...changes }));
  configure();
  return { dir, config, docs: join(dir, "docs"), store: join(dir, ".kb"), configure };
}

export async function open({ config }: { config: string }) {
  const base = await openKnowledgeBase({ config });
  atEnd(() => base.close());
  return base;
}

export async function openSynced(place: { config: string }) {
  const base = await open(place);
  const { sources } = await base.sync();
  expect(sources.flatMap(({ error, failed }) => error ?? failed)).toEqual([]);
  return base;
}

export function follow(child: ChildProcess) {
  const output = { stdout: "", stderr: "" };
  child.stdout?.setEncoding("utf8").on("data", (text) => (output.stdout += text));
  child.stderr?.setEncoding("utf8").on("data", (text) => (output.stderr += text));
  const ended = once(child, "close").then(([code]) => ({
    code,
    ...output,
    json: () => JSON.parse(output.stdout),
  }));
  const stop = (signal: NodeJS.Signals = "SIGTERM") => {
    child.kill(signal);
    return ended;
  };
  atEnd(stop);
  return { child, output, ended, stop };
}

/** Starts the built command. */
export function start(args: string[], { cwd = ROOT, env = {} } = {}) {
  return follow(spawn(process.execPath, [KB, ...args], { cwd, env: { ...ENV, ...env } }));
}

export function kb({ dir }: { dir: string }, ...args: string[]) {
  return start(args, { cwd: dir }).ended;
}

export function eventually<Value>(read: () => Value | Promise<Value>, timeout = 45_000) {
  return expect.poll(read, { timeout, interval: 100 });
}

export async function serveHttp({ dir }: { dir: string }, ...args: string[]) {
  const address = args.includes("--http") ? [] : ["--http", "0"];
  const server = start(["serve", ...address, ...args], { cwd: dir });
  await vi.waitFor(() => expect(server.output.stderr).toContain("Listening on"), 45_000);
  const url = /Listening on (http:[^,]+)/.exec(server.output.stderr)![1]!;
  const post = (path: string, body: unknown, token?: string) =>
    fetch(url + path, { method: "POST", body: JSON.stringify(body), headers: bearer(token) });
  const get = (path: string, token?: string) => fetch(url + path, { headers: bearer(token) });
  /** All the text that a search gives. */
  const found = async (query: string, token?: string) => {
    const response = await post("/api/tools/search_knowledge", { query }, token);
    const { passages } = await response.json();
    return passages.map(({ text }) => text).join("\n");
  };
  return { ...server, url, get, post, found };
}

export function bearer(token?: string): Record<string, string> {
  return token ? { authorization: `Bearer ${token}` } : {};
}

export async function connectHttp(url: string, token?: string, options = {}) {
  const client = new Client({ name: "test", version: "1" }, options);
  const requestInit = { headers: bearer(token) };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
  atEnd(() => client.close());
  return client;
}

export async function call(client, name: string, args = {}) {
  const { structuredContent, content, isError } = await client.callTool({ name, arguments: args });
  return { ...structuredContent, readable: content[0].text, isError };
}

export function documents({ passages }) {
  return passages.map(({ document }) => document);
}

/** The address of a model hub that has no models. */
export async function emptyHub() {
  const hub = await listen(() => new Response("", { status: 404 }));
  atEnd(hub.close);
  return hub.url;
}
