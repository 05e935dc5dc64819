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
    expect(result.right).toBeGreaterThan(0.55);
    expect(result.right_or_offered).toBeGreaterThan(0.68);
    expect(result.refused).toBeGreaterThan(0.65);
  },
);
