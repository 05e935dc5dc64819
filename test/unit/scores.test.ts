import { expect, test } from "vitest";
import { holdsEvidence, parseQuestions, rankScores } from "../../src/reports/evaluate.js";

test("ranks are scored by document, against the best order possible", () => {
  const { ndcg, recall, reciprocalRank } = rankScores(
    ["s:x.md", "s:a.md", "s:y.md"],
    ["a.md", "b.md"],
  );
  expect(ndcg).toBeCloseTo(0.6309 / 1.6309, 3);
  expect([recall, reciprocalRank]).toEqual([0.5, 0.5]);
  expect(rankScores(["s:a.md", "t:a.md"], ["a.md"]).ndcg).toBe(1);
  expect(rankScores([], ["a.md"])).toEqual({ ndcg: 0, recall: 0, reciprocalRank: 0 });
});

test("evidence counts only if a quote holds all of it", () => {
  expect(holdsEvidence(["It is **900 seconds**\\."], ["900 seconds."])).toBe(true);
  expect(holdsEvidence(["It is 900"], ["It is 900 seconds"])).toBe(false);
});

test("a bad row is named by its line", () => {
  const text = '{"question": "a", "relevant": []}\r\n\r\n{"question": "b"}\r\n';
  expect(() => parseQuestions("q.jsonl", text)).toThrow(/q.jsonl, line 3: relevant/);
});
