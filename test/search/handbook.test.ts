import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { kb, openSynced, project } from "../support/kb.js";
import { hasShared, shared } from "../support/shared.js";

test.skipIf(!hasShared)(
  "a real handbook is ranked and answered no worse than the floor",
  { timeout: 300_000 },
  async () => {
    const set = shared("evalsets/handbook-artsy");
    const place = project({}, { sources: { docs: { type: "markdown", path: join(set, "docs") } } });
    await openSynced(place);
    const questions = join(set, "questions.jsonl");
    const result = (await kb(place, "eval", questions, "--json")).json();
    expect(result.rows).toHaveLength(readFileSync(questions, "utf8").trim().split("\n").length);
    expect(result.ndcg_at_10).toBeGreaterThan(0.87);
    expect(result.right).toBeGreaterThan(0.52);
    expect(result.right_or_offered).toBeGreaterThan(0.7);
    expect(result.refused).toBeGreaterThan(0.72);
  },
);
