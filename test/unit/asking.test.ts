import { expect, test } from "vitest";
import { isOpenQuestion, namesIn } from "../../src/answer/asking.js";
import { isAnswered } from "../../src/answer/confidence.js";

test.each([
  ["Can I bring my dog?", true],
  ["how do we roll back", true],
  ["Backups are kept for a year.", true],
  ["How many days of leave are there?", false],
  ["Who approves expenses.", false],
  ["issue tracker", false],
])("whether %s is an open question", (question, isOpen) => {
  expect(isOpenQuestion(question)).toBe(isOpen);
});

test.each([
  ["Does Grafana work with LDAP?", ["grafana", "ldap"]],
  ["VPN access for GitLab", ["vpn", "gitlab"]],
  ["Deploys fail. Should I retry?", []],
  ["How To Reset A Password", []],
])("the names in %s", (question, names) => {
  expect(namesIn(question)).toEqual(names);
});

test("on the same scores, a name that the passage lacks turns an answer into a refusal", () => {
  const candidates = [
    { indexed: "", terms: "alert go to slack", exact: 0, logit: 2, similarity: 0.6 },
  ];
  const answers = (query) => isAnswered({ query, candidates } as any, [{ logit: 1 } as any], 8000);
  expect(answers("Which alerts go to teams?")).toBe(true);
  expect(answers("Which alerts go to Teams?")).toBe(false);
  expect(answers("Which alerts go to Slack?")).toBe(true);
});
