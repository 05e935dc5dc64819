import { expect, test } from "vitest";
import { COMMITS_PER_CONNECTION, Store } from "../../src/store/store.js";
import { Writer } from "../../src/store/writer.js";
import { skippedDocument } from "../../src/sync/indexed-document.js";
import { tempDir } from "../support/files.js";

const recipe: any = { id: "test", embedding: { dimensions: 8 } };
const rule = { source: "docs", access: [], inherited: false };

test("a reader leaves its cache behind after many commits, and older reads go on", async () => {
  const location = { store: tempDir(), storageOptions: {} };
  const writer = (await Writer.tryOpen(new Store(location), () => {})) as Writer;
  const index = await writer.createIndex(recipe);
  const add = (id) => index.replace([skippedDocument({ id, rule } as any, "Empty.")]);
  const reader = new Store(location);
  const version = () => reader.read(async ({ snapshot }) => snapshot!.version);

  const first = await version();
  const connection = await reader.connection();
  await add("first");
  await version();
  expect(await reader.connection()).toBe(connection);
  const held = (await reader.openTable(index.name))!;

  // Deleting nothing is the cheapest commit.
  for (let n = 1; n < COMMITS_PER_CONNECTION; n++) await index.remove(["docs:absent"]);
  expect(await version()).toBe(first + COMMITS_PER_CONNECTION);
  expect(await reader.connection()).not.toBe(connection);
  await add("last");
  expect(await version()).toBe(first + COMMITS_PER_CONNECTION + 1);
  expect(await held.countRows()).toBe(1);
  await writer.release();
});
