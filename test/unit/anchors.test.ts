import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { githubAnchors } from "../../src/text/markdown/anchors.js";
import { hasShared, shared } from "../support/shared.js";

function slugs(markdown: string) {
  return githubAnchors(markdown, "").map(({ url }) => decodeURIComponent(url.slice(1)));
}

test("gives each heading its line and URL", () => {
  const markdown = "Intro\n\n# Deploying\n\nRolling back\n---\n\n> ### 发布\n";
  expect(githubAnchors(markdown, "https://example.com/a")).toEqual([
    { line: 3, url: "https://example.com/a#deploying" },
    { line: 5, url: "https://example.com/a#rolling-back" },
    { line: 8, url: "https://example.com/a#%E5%8F%91%E5%B8%83" },
  ]);
});

test.each([
  ["The `max_retries` **option**", "the-max_retries-option"],
  ["See [the guide](https://example.com/guide)", "see-the-guide"],
  ["Q&amp;A <sup>new</sup>", "qa-new"],
  ["Before -- after?", "before----after"],
  ["_Closed_ ##", "closed"],
  ["🚀 Launch", "-launch"],
])("takes the anchor of %j from its rendered text", (heading, slug) => {
  expect(slugs(`## ${heading}`)).toEqual([slug]);
});

test.each([
  "## Rotating a key {#rotate}",
  "## Rotating a key { #rotate .wide }",
  "## Rotating a key {: #rotate}",
  "## Rotating a key \\{#rotate}",
  "## Rotating a key {/* #rotate */}",
  "## Rotating a key\n{: .wide #rotate }",
])("%j has the anchor that its author gave it", (heading) => {
  expect(slugs(heading)).toEqual(["rotate"]);
});

test("numbers repeats within a document, and skips code", () => {
  expect(slugs("# Notes\n```\n# Notes\n```\n## Notes\n## Notes")).toEqual([
    "notes",
    "notes-1",
    "notes-2",
  ]);
  expect(slugs("# Notes")).toEqual(["notes"]);
});

test.skipIf(!hasShared)("agrees with github-slugger's cases", () => {
  const file = shared("services/data/github/heading-slugs.json");
  const all: { input: string; expected: string }[] = JSON.parse(readFileSync(file, "utf8"));
  // A heading cannot begin or end with white space. "-a--1" counts as a repeat of one that does.
  const cases = all.filter(({ input, expected }) => input === input.trim() && expected !== "-a--1");
  const headings = cases.map(({ input }) => `# ${input.replace(/[!-/:-@[-`{-~]/g, "\\$&")}`);
  expect(cases.length).toBeGreaterThan(60);
  expect(slugs(headings.join("\n"))).toEqual(cases.map(({ expected }) => expected));
});
