import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { WorkQueue } from "../../src/store/queue.js";
import { writeFiles } from "../support/files.js";
import { eventually, open, project } from "../support/kb.js";

const PLUGIN = `import { appendFileSync, existsSync } from "node:fs";
export default {
  options: { safeParse: (data) => ({ success: true, data }) },
  create: (_, { baseDir }) => ({
    async *list() {
      appendFileSync(baseDir + "/calls", "list ");
      if (existsSync(baseDir + "/down")) throw new Error("The service is down.");
      yield { id: "bad", version: "1", access: [] };
    },
    async fetch(id) {
      appendFileSync(baseDir + "/calls", id + " ");
      throw new Error("The page is broken.");
    },
  }),
};`;

async function failingSource() {
  const place = project({}, { sources: { wiki: { type: "./wiki.mjs", readers: "everyone" } } });
  writeFiles(place.dir, { "wiki.mjs": PLUGIN });
  const [base, queue] = [await open(place), new WorkQueue(place.store)];
  await base.sync();
  const serve = async () => {
    await eventually(async () => (await queue.due()).length).toBeGreaterThan(0);
    await base.sync({ sources: [] });
    return (await queue.tasks()).map(({ id, attempts }) => [id, attempts]);
  };
  const onSchedule = () => queue.add("wiki", "everything").then(serve);
  return { ...place, serve, onSchedule };
}

test("a page that keeps failing is tried again alone, and a schedule does not reset its back-off", async () => {
  const { dir, serve, onSchedule } = await failingSource();
  expect(await onSchedule()).toEqual([["bad", 1]]);
  rmSync(join(dir, "calls"));
  expect(await serve()).toEqual([["bad", 2]]);
  expect(await serve()).toEqual([["bad", 3]]);
  expect(readFileSync(join(dir, "calls"), "utf8")).toBe("bad bad ");
  expect(await onSchedule()).toEqual([["bad", 4]]);
});

test("nor does a schedule reset the back-off of a source that is down", async () => {
  const { dir, onSchedule } = await failingSource();
  writeFiles(dir, { down: "" });
  for (const attempts of [1, 2, 3]) expect(await onSchedule()).toEqual([[null, attempts]]);
});
