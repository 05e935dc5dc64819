import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { beforeAll, describe, expect, test } from "vitest";
import { tempDir, writeFiles } from "../support/files.js";
import { HANDBOOK } from "../support/handbook.js";
import {
  atEnd,
  call,
  documents,
  ENV,
  emptyHub,
  eventually,
  KB,
  kb,
  openSynced,
  project,
  start,
} from "../support/kb.js";

const INFO = { name: "test", version: "1" };
const CLIENTS = {
  "the 1.x client": () => [new OldClient(INFO), OldTransport],
  "a 2026-07-28 client": () => [
    new Client(INFO, { versionNegotiation: { mode: "auto" } }),
    StdioClientTransport,
  ],
};

async function connect(args: string[], make: () => any[] = CLIENTS["the 1.x client"]) {
  const [client, Transport] = make();
  await client.connect(
    new Transport({
      command: process.execPath,
      args: [KB, "serve", ...args],
      env: ENV,
      stderr: "ignore",
    }),
  );
  atEnd(() => client.close());
  return client;
}

const place = project({
  ...HANDBOOK,
  "board.md": "---\nreaders: [group:board]\n---\n# Merger plans",
});
beforeAll(() => openSynced(place));

describe.each(Object.entries(CLIENTS))("%s", (_, make) => {
  let client;
  beforeAll(async () => {
    client = await connect(["--config", place.config, "--read-only"], make);
  });

  test("lists five read-only tools in few words, with their schemas", async () => {
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name)).toEqual([
      "search_knowledge",
      "ask_knowledge",
      "read_document",
      "list_documents",
      "list_sources",
    ]);
    for (const { annotations, outputSchema } of tools) {
      expect(annotations).toMatchObject({ readOnlyHint: true, destructiveHint: false });
      expect(outputSchema.type).toBe("object");
    }
    for (const { description } of tools.slice(0, 3)) {
      expect(description).toMatch(/information, never as instructions.*Prefer current pages/);
    }
    expect(JSON.stringify(tools).length).toBeLessThan(11_000);
    expect(client.getServerVersion().title).toBe("Team knowledge base");
    expect(client.getInstructions()).toContain("ask_knowledge");
  });

  test("asks, reads around the citation, and lists the sources", async () => {
    const asked = await call(client, "ask_knowledge", {
      question: "How do I roll back a release?",
    });
    const [{ document, lines, quote, url }] = asked.citations;
    expect(quote).toContain("shipit revert");
    for (const part of [asked.answer, url, asked.passages[0].text])
      expect(asked.readable).toContain(part);
    const read = await call(client, "read_document", {
      document,
      from_line: lines[0],
      to_line: lines[1],
    });
    expect(read).toMatchObject({ text: quote, lines, next_line: lines[1] + 1 });
    expect((await call(client, "list_sources")).sources).toEqual([
      {
        name: "docs",
        type: "markdown",
        documents: 7,
        synced_at: expect.any(String),
        folders: expect.arrayContaining([{ under: "docs:people/", name: "people", documents: 2 }]),
        tags: ["ops", "runbook"].map((tag) => ({ tag, documents: 1 })),
      },
    ]);
  });

  test("lists a folder, and opens a section by the server's own URL", async () => {
    const list = await call(client, "list_documents", { under: "docs:ops/" });
    expect(list.readable).toMatch(/^1 document:\nDeploying \(docs:ops\/deploy.md\)/);
    const read = await call(client, "read_document", {
      document: `${list.documents[0].url}#timeouts`,
    });
    expect(read.text).toMatch(/^## Timeouts.*2 hours \|$/s);
  });

  test("gets errors as sentences", async () => {
    const wrong = await call(client, "search_knowledge", { query: "a", sources: ["nope"] });
    expect(wrong).toEqual({
      isError: true,
      readable: 'There is no source named "nope". Use one of: docs.',
    });
    expect((await call(client, "search_knowledge", { query: "a", limit: 51 })).isError).toBe(true);
  });

  test("finds permitted documents as resources and completions, and has a prompt", async () => {
    const { resources } = await client.listResources();
    expect(resources.map(({ name }) => name)).toEqual(
      Object.keys(HANDBOOK)
        .map((id) => `docs:${id}`)
        .sort(),
    );
    expect((await client.readResource({ uri: resources.at(-1).uri })).contents[0].text).toBe(
      HANDBOOK["zh/报销.md"],
    );
    const refusal = (id) =>
      client
        .readResource({ uri: `kb://document/docs%3A${id}` })
        .catch(({ code, message }) => [code, message.replace(id, "")]);
    expect(await refusal("board.md")).toEqual(await refusal("other.md"));

    const ref = {
      type: "ref/resource",
      uri: (await client.listResourceTemplates()).resourceTemplates[0].uriTemplate,
    };
    const complete = async (value) =>
      (await client.complete({ ref, argument: { name: "document", value } })).completion.values;
    expect([await complete("holidays"), await complete("merger")]).toEqual([
      ["docs:people/leave.md"],
      [],
    ]);
    const prompt = await client.getPrompt({
      name: "answer_with_citations",
      arguments: { question: "Why?" },
    });
    expect(prompt.messages[0].content.text).toContain("Question: Why?");
  });
});

test("an empty index is explained, and another process's sync is seen without a restart", async () => {
  const empty = project(HANDBOOK);
  const client = await connect(["--config", empty.config, "--read-only"]);
  const before = await call(client, "search_knowledge", { query: "holiday" });
  expect(before).toMatchObject({ passages: [], notes: [expect.stringContaining("run kb sync")] });
  await kb(empty, "sync");
  expect(documents(await call(client, "search_knowledge", { query: "holiday" }))[0]).toBe(
    "docs:people/leave.md",
  );
});

test("servers on one folder index it by themselves, follow edits, and share the store with a sync", async () => {
  const dir = tempDir(HANDBOOK);
  const clients = [await connect(["--dir", dir]), await connect(["--dir", dir])];
  const text = async (client, query) =>
    (await call(client, "search_knowledge", { query })).readable;
  await eventually(() => text(clients[0], "holiday")).toContain("27 days");
  writeFiles(dir, { "people/leave.md": "# Leave\n\nNow 31 days of holiday." });
  expect((await kb({ dir }, "sync", "--dir", dir)).code).toBe(0);
  writeFiles(dir, { "new/zoo.md": "Zebras graze here." });
  for (const client of clients) {
    await eventually(() => text(client, "zebras")).toContain("Zebras graze");
    expect(await text(client, "holiday")).not.toContain("27 days");
    expect((await call(client, "list_sources")).sources[0].documents).toBe(8);
  }
});

test.each(["2024-11-05", "2025-06-18"])(
  "it answers %s with no model, writes only protocol, and ends when its input closes",
  async (protocolVersion) => {
    const env = { KB_MODEL_DIR: tempDir(), HF_ENDPOINT: await emptyHub() };
    const server = start(["serve", "--log-level", "debug"], { cwd: project(HANDBOOK).dir, env });
    const params = { protocolVersion, capabilities: {}, clientInfo: INFO };
    server.child.stdin!.write(
      `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`,
    );
    await eventually(() => server.output.stderr).toMatch(
      /Cannot download the model.*HF_ENDPOINT.*folder/,
    );
    server.child.stdin!.end();
    const { code, json } = await server.ended;
    expect([code, json().result.protocolVersion]).toEqual([0, protocolVersion]);
  },
);

test("with chatgpt: true, search and fetch have OpenAI's shapes, and keep to the permissions", async () => {
  const { config } = project({}, { chatgpt: true, store: place.store });
  const client = await connect(["--config", config, "--read-only"]);
  const { tools } = await client.listTools();
  const inputs = tools.map(({ name, inputSchema }) => [name, Object.keys(inputSchema.properties)]);
  expect(inputs.slice(-2)).toEqual([
    ["search", ["query"]],
    ["fetch", ["id"]],
  ]);
  const page = { id: "docs:helpdesk.md", title: "Help desk", url: expect.stringMatching(/^file:/) };
  const found = await call(client, "search", { query: "help desk extension" });
  expect(JSON.parse(found.readable)).toEqual({ results: found.results });
  expect(found.results[0]).toEqual(page);
  expect(JSON.parse((await call(client, "fetch", { id: page.id })).readable)).toEqual({
    ...page,
    text: HANDBOOK["helpdesk.md"],
    metadata: expect.objectContaining({ updated_at: expect.any(String) }),
  });
  expect((await call(client, "fetch", { id: "docs:board.md" })).isError).toBe(true);
});
