import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { findModel } from "../../src/models/hub.js";
import { ENGLISH_PAIR } from "../../src/models/known.js";
import { WordTokenizer } from "../../src/models/tokenizer.js";
import { linkTerms } from "../../src/text/addresses.js";
import { chunk } from "../../src/text/chunk.js";
import { plainText } from "../../src/text/markdown/plain-text.js";
import { queryTerms, termsOf } from "../../src/text/terms.js";

let budget;
beforeAll(() => {
  const tokenizer = new WordTokenizer(findModel(ENGLISH_PAIR.embedder)!.folder);
  budget = { maxTokens: 256, count: (text) => tokenizer.count(text) };
});

const words = fc.lorem({ maxCount: 30 });
const line = fc.oneof(
  fc.constantFrom(
    "",
    "",
    "```",
    "---",
    "| --- | --- |",
    "<div>",
    "===",
    "[ref]: http://a.example/b",
  ),
  fc
    .tuple(
      fc.constantFrom("", "# ", "### ", "- ", "  - ", "1. ", "> ", "    ", "| a | ", "\t"),
      words,
    )
    .map((parts) => parts.join("")),
  fc.lorem({ maxCount: 40, mode: "sentences" }),
  fc.integer({ min: 1, max: 300 }).map((count) => "数据备份😀".repeat(count)),
  fc.integer({ min: 1, max: 600 }).map((count) => "xq7 ".repeat(count)),
  fc.string({ unit: "grapheme", maxLength: 30 }).map((text) => text.replace(/[\r\n]/g, "")),
);

test("passages cover all that is shown, are verbatim at their lines, and fit the model", () => {
  const property = fc.property(fc.array(line, { maxLength: 25 }), (lines) => {
    const passages = chunk("Title", lines.join("\n"), budget);
    for (const {
      text,
      lines: [from, to],
      indexed,
    } of passages) {
      expect(lines.slice(from - 1, to).join("\n")).toContain(text);
      expect(text.split("\n")).toHaveLength(to - from + 1);
      expect(text.isWellFormed()).toBe(true);
      expect(budget.count(indexed)).toBeLessThanOrEqual(254);
    }
    // Only marks that show nothing, and link definitions, may lie between passages.
    let rest = lines.join("\n");
    const skipped: string[] = [];
    for (const { text } of passages) {
      const at = rest.indexOf(text);
      expect(at).toBeGreaterThanOrEqual(0);
      skipped.push(rest.slice(0, at));
      rest = rest.slice(at + text.length);
    }
    expect([...skipped, rest].map(plainText).join("")).toBe("");
  });
  fc.assert(property, { seed: 20261226, numRuns: 120 });
});

test("a table stays with its introduction, and its later parts carry its header", () => {
  const rows = Array.from({ length: 80 }, (_, n) => `| quota number ${n} | ${n * 100} |`);
  const markdown = [
    "# Limits",
    "",
    "These apply:",
    "",
    "| Name | Value |",
    "| --- | --- |",
    ...rows,
  ];
  const [first, ...rest] = chunk("Service", markdown.join("\n"), budget);
  expect(first!.text).toMatch(/^# Limits\n\nThese apply:\n\n\| Name.*quota number 0/s);
  expect(rest.length).toBeGreaterThan(1);
  for (const { context, indexed } of rest) {
    expect(context).toBe("| Name | Value |");
    expect(indexed).toMatch(/^Service > Limits\n\| Name \| Value \|/);
  }
});

test("the title and headings are indexed, and link targets and HTML are not", () => {
  const markdown =
    '# A\n\n## B<a name="noise"></a>\n\nSee [the guide](https://x.example/target).\n\n## C\n\nNo.';
  expect(chunk("T", markdown, budget).map(({ indexed }) => indexed)).toEqual([
    "T > A > B\nSee the guide.",
    "T > A > C\nNo.",
  ]);
});

test("an identifier is a term whole and in parts, and a query keeps its subject", () => {
  expect(termsOf("config.maxRetries")).toEqual(
    expect.arrayContaining(["max", "maxretri", "config.maxretries"]),
  );
  expect(queryTerms("Could you tell me what IT does?")).toEqual(["IT"]);
  expect(queryTerms("get pods")).toEqual(["get", "pod"]);
});

test.each([
  ["25,000.50", "25000"],
  ["1.234.567", "1234567"],
  ["1.234,56", "1234"],
  ["€ 1.234", "1234"],
  ["25 000km", "25000"],
  ["8-16GB", "gb"],
])("%s has the term %s", (text, term) => {
  expect(termsOf(text)).toContain(term);
});

test.each([
  "3.141",
  "0.250",
  "v2.100",
  "version 2.100",
  "10.100.200",
  "192.168.100.200",
  "1.2.300",
])("the dots of %s do not set thousands apart", (text) => {
  expect(termsOf(text).filter((term) => /^\d{4,}$/.test(term))).toEqual([]);
});

test("a link is indexed by its host and its beginnings, and not by the words of its path", () => {
  expect(linkTerms("https://www.example.com/team/Onboarding/")).toEqual([
    "example.com",
    "@@example.co",
    "@@example.com/te",
    "@@example.com/team/on",
    "@example.com/team/onboarding",
  ]);
  expect(linkTerms("../team/onboarding.md")).toEqual([]);
});
