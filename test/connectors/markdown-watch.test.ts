import { renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import markdown from "../../connectors/markdown/index.js";
import { tempDir, writeFiles } from "../support/files.js";
import { connect } from "./contract.js";

async function watching(path: string) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const hints: string[] = [];
  const connector = await connect(markdown, { path, exclude: ["drafts"] });
  await connector.watch!((hint) => hints.push(...[hint].flat()), stop.signal);
  async function reports(hint: string, change: () => void) {
    const start = hints.length;
    change();
    await expect.poll(() => hints.slice(start), { timeout: 10_000 }).toContain(hint);
  }
  return { hints, reports };
}

test("reports new, edited, atomically saved and deleted pages, and no other file", async () => {
  const path = tempDir({ "ops/a.md": "one", "drafts/a.md": "one" });
  const { hints, reports } = await watching(path);
  writeFiles(path, { "drafts/a.md": "two", ".a.md": "one", "a.png": "one" });
  await reports("b.md", () => writeFiles(path, { "b.md": "one" }));
  await reports("ops/a.md", () => {
    writeFiles(path, { "ops/a.md.tmp": "two" });
    renameSync(join(path, "ops/a.md.tmp"), join(path, "ops/a.md"));
  });
  await reports("ops/a.md", () => writeFiles(path, { "ops/a.md": "three" }));
  await reports("b.md", () => rmSync(join(path, "b.md")));
  expect(new Set(hints)).toEqual(new Set(["b.md", "ops/a.md"]));
});

test("a renamed or removed subfolder has everything read again", async () => {
  const path = tempDir({ "ops/a.md": "one", "hr/a.md": "one" });
  const { reports } = await watching(path);
  await reports("everything", () => rmSync(join(path, "hr"), { recursive: true }));
  await reports("everything", () => renameSync(join(path, "ops"), join(path, "run")));
});

test("goes on when the folder itself is built anew", async () => {
  const path = join(tempDir({ "docs/a.md": "one" }), "docs");
  const { reports } = await watching(path);
  await reports("everything", () => {
    rmSync(path, { recursive: true });
    writeFiles(path, { "a.md": "two" });
  });
  await reports("b.md", () => writeFiles(path, { "b.md": "one" }));
});

test("follows a link that is switched to a new release", async () => {
  const base = tempDir({ "1/a.md": "one", "2/a.md": "two" });
  symlinkSync(join(base, "1"), join(base, "current"));
  symlinkSync(join(base, "2"), join(base, "next"));
  const { reports } = await watching(join(base, "current"));
  await reports("everything", () => renameSync(join(base, "next"), join(base, "current")));
  await reports("a.md", () => writeFiles(base, { "2/a.md": "three" }));
});

test("begins once a missing folder is there", async () => {
  const path = join(tempDir(), "docs");
  const { reports } = await watching(path);
  await reports("everything", () => writeFiles(path, { "a.md": "one" }));
  await reports("b.md", () => writeFiles(path, { "b.md": "one" }));
});
