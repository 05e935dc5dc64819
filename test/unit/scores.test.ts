import { expect, test } from "vitest";
import { outcomeOf } from "../../src/reports/evaluate.js";
import { holdsEvidence, rankScores } from "../../src/reports/measures.js";
import { parseQuestions } from "../../src/reports/question-set.js";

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
  const long = "A sentence that is more than forty characters long. ".repeat(20);
  expect(holdsEvidence([long.slice(0, 200)], [long])).toBe(false);
});

test("an answer is right only with the fact and a relevant page", () => {
  const question = { question: "?", relevant: ["a.md"], evidence: ["27 days"] };
  const cite = (document, quote = "") => [{ document, quote }];
  const outcome = (result) => outcomeOf(question, { answer: "", citations: [], ...result });
  expect([
    outcome({ status: "answered", answer: "27  Days", citations: cite("s:a.md") }),
    outcome({ status: "answered", answer: "27 days", citations: cite("s:b.md") }),
    outcome({ status: "answered", answer: "28 days", citations: cite("s:a.md") }),
    outcome({ status: "not_found", possible: cite("s:b.md", "27 days") }),
    outcome({ status: "not_found", possible: cite("s:a.md", "28 days") }),
    outcome({ status: "not_found", possible: [] }),
  ]).toEqual(["right", "wrong", "wrong", "offered", "doubted", "refused"]);
});

test("a bad row is named by its line", () => {
  const text = '{"question": "a", "relevant": []}\r\n\r\n{"question": "b"}\r\n';
  expect(() => parseQuestions("q.jsonl", text)).toThrow(/q.jsonl, line 3: relevant/);
});
