import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { expect, test } from "vitest";
import { ANONYMOUS } from "../../src/core/access.js";
import { SILENT } from "../../src/core/log.js";
import { createServer } from "../../src/mcp/server.js";

test("the official client lists 30,000 documents as resources", async () => {
  // Only the paging is at stake, so a list of names stands in for an index of that size.
  const names = Array.from({ length: 30_000 }, (_, n) => `docs:${n}.md`).sort();
  const searcher = { catalogue: async () => names.map((document) => ({ document, title: "A" })) };
  const server = createServer({ reader: ANONYMOUS, log: SILENT, searcher: async () => searcher });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  const client = new Client({ name: "test", version: "1" });
  await client.connect(near);
  expect((await client.listResources()).resources.map(({ name }) => name)).toEqual(names);
  await client.close();
});
