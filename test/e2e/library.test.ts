import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as errors from "../../src/core/errors.js";
import * as library from "../../src/index.js";
import * as kit from "../../src/kit/index.js";
import { connectorContract } from "../../src/testing/index.js";
import { tempDir } from "../support/files.js";
import { HANDBOOK } from "../support/handbook.js";
import { atEnd, documents, eventually, ROOT } from "../support/kb.js";
import { examplesIn, runProgram } from "../support/manual.js";
import { connectorOf } from "../support/pages.js";

const { defineConnector, openKnowledgeBase, z } = library;

test("the manual's program answers, and ends by itself", async () => {
  const [program] = examplesIn("docs/library.md");
  const files = { "main.mjs": program!, "docs/deploy.md": HANDBOOK["ops/deploy.md"] };
  expect(await runProgram(files, "main.mjs")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("shipit revert"),
  });
});

test("takes a connector's definition and readers with groups, and close releases it all", async () => {
  const faq = defineConnector({
    options: z.strictObject({ group: z.string() }),
    create: ({ group }) =>
      connectorOf([{ id: "pay", access: [[`group:${group}`]] }, { id: "bikes" }]),
  });
  const baseDir = tempDir();
  const base = await openKnowledgeBase({
    baseDir,
    config: {
      rerank: false,
      sources: { help: { type: "faq", group: "hr" } },
      users: { hana: { groups: ["hr"] } },
    },
    connectors: { faq },
    as: { groups: ["hr"] },
  });
  atEnd(() => base.close());
  await base.sync();
  const found = async (as?) => documents(await base.search({ query: "text of", as })).sort();
  const all = ["help:bikes", "help:pay"];
  expect(await found()).toEqual(all);
  expect(await found({ name: "Hana", groups: ["other"] })).toEqual(all);
  expect(await found("eve")).toEqual(["help:bikes"]);
  await expect(found({ groups: "hr" })).rejects.toThrow(library.UsageError);

  const running = found();
  await base.close();
  expect(await running).toEqual(all);
  // Only Linux shows a process's open files and children as files.
  if (!existsSync("/proc/self/fd")) return;
  const target = (fd) =>
    existsSync(`/proc/self/fd/${fd}`) ? readlinkSync(`/proc/self/fd/${fd}`) : "";
  const inStore = () =>
    readdirSync("/proc/self/fd")
      .map(target)
      .filter((one) => one.startsWith(baseDir));
  await eventually(inStore, 5000).toEqual([]);
  await eventually(() => readFileSync(`/proc/self/task/${process.pid}/children`, "utf8")).toBe("");
});

test("close stops a sync", async () => {
  let listing = false;
  const slow = {
    async *list(signal) {
      listing = true;
      await new Promise((_, reject) =>
        signal.addEventListener("abort", () => reject(signal.reason)),
      );
      yield* [];
    },
    fetch: async () => null,
  };
  const config = { sources: { slow: { type: "slow" } } };
  const base = await openKnowledgeBase({ baseDir: tempDir(), config, connectors: { slow } });
  const sync = expect(base.sync()).rejects.toThrow("closed during the sync");
  await eventually(() => listing).toBe(true);
  await base.close();
  await sync;
});

test.each([
  [
    { config: { sources: { a: { type: "markdown", pth: "x" } } } },
    "config: sources.a.pth: unknown key",
  ],
  [{ config: {}, connectors: { a: {} } }, "connectors.a: give"],
  [{ config: {}, dir: "." }, "not both"],
])("refuses %j", async (options, cause) => {
  await expect(openKnowledgeBase(options as any)).rejects.toThrow(cause);
});

test("every error class is exported", () => {
  const classes = Object.keys(errors).filter((name) => name.endsWith("Error"));
  expect(Object.keys(library)).toEqual(expect.arrayContaining([...classes, "HttpError"]));
});

test("whatever a built-in connector imports, a plugin can import", () => {
  const read = (file: string) => readFileSync(join(ROOT, file), "utf8");
  const namesIn = (text: string, statement: RegExp) =>
    [...text.matchAll(statement)].flatMap(([, list]) =>
      list!.split(",").flatMap((one) => /^(?:type )?(\w+)/.exec(one.trim())?.[1] ?? []),
    );
  const files = readdirSync(join(ROOT, "connectors"), { recursive: true }) as string[];
  const imported = files
    .filter((file) => file.endsWith(".ts"))
    .flatMap((file) => namesIn(read(`connectors/${file}`), /\{([^{}]*)\} from "[./]*\/src\//g));
  const exported = namesIn(
    read("src/index.ts") + read("src/kit/index.ts"),
    /export[ type]*\{([^}]*)\}/g,
  );
  expect(imported).toContain("defineConnector");
  expect(exported).toEqual(expect.arrayContaining(Object.keys(kit)));
  const missing = new Set(imported.filter((name) => !exported.includes(name)));
  expect([...missing], "Export these from src/kit/index.ts").toEqual([]);
});

test("the contract suite fails a connector that hides a fault or repeats a version", async () => {
  const failures = [];
  const checks = connectorContract(() => {
    const pages = [];
    const remove = (id) => void pages.splice(0, Infinity, ...pages.filter((one) => one.id !== id));
    return {
      connector: connectorOf(pages),
      write(title, markdown) {
        remove(title);
        pages.push({ id: title, markdown, version: "1" });
        return title;
      },
      remove,
      breakDown: () => void pages.splice(0),
    };
  });
  for (const { name, run } of checks) await run().catch(() => failures.push(name));
  expect(failures).toEqual([
    "keeps the version until the document is edited",
    "an unreadable source throws, and never looks empty",
    "stops when aborted",
  ]);
});
