import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { evaluate, parseQuestions } from "../../src/reports/evaluate.js";
import { openSynced, project } from "../support/kb.js";
import { hasShared, shared } from "../support/shared.js";

test.skipIf(!hasShared)(
  "a real handbook is ranked and answered no worse than the floor",
  { timeout: 600_000 },
  async () => {
    const path = shared("evalsets/handbook-artsy/docs");
    const base = await openSynced(project({}, { sources: { docs: { type: "markdown", path } } }));
    const file = shared("evalsets/handbook-artsy/questions.jsonl");
    const all = parseQuestions(file, readFileSync(file, "utf8"));

    // To keep the suite short, every other question is asked, and its passages give the ranking.
    const half = all.filter((_, index) => index % 2 === 0);
    const answers = new Map();
    for (const { question } of half) answers.set(question, await base.ask({ question, limit: 20 }));
    const answerTo = async (question) => answers.get(question);
    const documents = async () => (await base.listDocuments({ limit: 200 })).documents;
    const result = await evaluate({ search: answerTo, ask: answerTo, documents }, half);

    expect(result.rows).toHaveLength(50);
    expect(result.ndcg_at_10).toBeGreaterThan(0.87);
    expect(result.right).toBeGreaterThan(0.55);
    expect(result.right_or_offered).toBeGreaterThan(0.68);
    expect(result.refused).toBeGreaterThan(0.65);
  },
);
