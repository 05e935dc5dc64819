import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { loadConfig } from "../../src/config/config.js";
import { UsageError } from "../../src/core/errors.js";
import { tempDir } from "../support/files.js";

const SOURCE = "sources:\n  docs:\n    type: markdown\n    path: docs\n";

function load(text: string | Uint8Array) {
  return loadConfig({ config: join(tempDir({ "kb.yaml": text }), "kb.yaml") });
}

test.each([
  ["stor: x\n", /line 1: stor: unknown key. Did you mean store\?/],
  [`${SOURCE}    reader: everyone\n`, /line 5: sources.docs.reader: .*Did you mean readers/],
  [`${SOURCE}    readers:\n`, /line 5: sources.docs.readers: write everyone/],
  [`${SOURCE}    readers: [eng]\n`, /line 5: sources.docs.readers.*group:/],
  [`${SOURCE}    schedule: often\n`, /line 5: sources.docs.schedule: write a cron pattern/],
  [`${SOURCE}    url: \${KB_TEST_UNSET}\n`, /line 5: .*KB_TEST_UNSET is not set/],
  ["sources:\n  a:\n    type: markdwn\n", /line 3: sources.a.type: write markdown/],
  ["sources:\n  a:\n    type: markdown\n", /line 2: sources.a.path: name the folder/],
  ["sources:\n\ta: 1\n", /line 2: .*Indent with spaces/],
  ["sources:\n  n:\n    type: notion\n    token: t\n    readers: inherit\n", /line 5: .*API/],
  ["users:\n  a: {token: same}\n  b: {token: same}\n", /line 3: users.b.token: is another user's/],
])("a mistake names its line, key and fix: %j", async (text, message) => {
  const error = await load(text).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toMatch(message);
});

test("an error never repeats a secret", async () => {
  vi.stubEnv("KB_TEST_SECRET", "hunter2-hunter2");
  const error = await load("answer:\n  url: ${KB_TEST_SECRET}\n  model: m\n").catch(
    (thrown) => thrown,
  );
  expect(error.message).toContain("answer.url");
  expect(error.message).not.toContain("hunter2");
});

test("CRLF and a byte-order mark change nothing, and UTF-16 is named", async () => {
  const config = await load(`\ufeff${SOURCE.replaceAll("\n", "\r\n")}`);
  expect(config.sources).toMatchObject([{ name: "docs", options: { path: "docs" } }]);
  expect(config.store).toBe(join(config.baseDir, ".kb"));
  expect((await load(`# Ours\n${SOURCE}`.replaceAll("\n", "\r"))).sources).toHaveLength(1);
  await expect(load(Buffer.from(`\ufeff${SOURCE}`, "utf16le"))).rejects.toThrow("Save it as UTF-8");
});
