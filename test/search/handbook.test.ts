import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { writeFiles } from "../support/files.js";
import { kb, openSynced, project } from "../support/kb.js";
import { hasShared, shared } from "../support/shared.js";

test.skipIf(!hasShared)(
  "a real handbook is ranked and answered no worse than the floor",
  { timeout: 600_000 },
  async () => {
    const path = shared("evalsets/handbook-artsy/docs");
    const place = project({}, { sources: { docs: { type: "markdown", path } } });
    await openSynced(place);
    // Every other question, to keep the suite short.
    const all = readFileSync(shared("evalsets/handbook-artsy/questions.jsonl"), "utf8");
    const half = all.split("\n").filter((_, index) => index % 2 === 0);
    writeFiles(place.dir, { "questions.jsonl": half.join("\n") });

    const result = (await kb(place, "eval", "questions.jsonl", "--json")).json();
    expect(result.rows).toHaveLength(50);
    expect(result.ndcg_at_10).toBeGreaterThan(0.87);
    expect(result.complete_and_fits).toBeGreaterThan(0.85);
    expect(result.fits).toBe(1);
    expect(result.right).toBeGreaterThan(0.5);
    expect(result.right_or_offered).toBeGreaterThan(0.68);
    expect(result.refused).toBeGreaterThan(0.8);

    const tasks = shared("evalsets/handbook-artsy/tasks.jsonl");
    const done = (await kb(place, "eval", tasks, "--with-queries", "--json")).json();
    expect(done.complete_and_fits).toBeGreaterThan(0.7);
    expect(done.fits).toBe(1);
  },
);
