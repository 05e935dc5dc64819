import { expect, test } from "vitest";
import { unitsOf } from "../../src/answer/units.js";
import { bodyOf } from "../../src/core/document.js";
import { chunk } from "../../src/text/chunk.js";
import { headingsOf } from "../../src/text/markdown/headings.js";
import { plainText } from "../../src/text/markdown/plain-text.js";
import { samplePages } from "../support/pages-as-shown.js";
import { hasShared } from "../support/shared.js";

const budget = { maxTokens: 256, count: (text) => Math.ceil(text.length / 4) };
const wordsOf = (text: string) =>
  new Set(text.toLowerCase().match(/\p{Script=Han}|[^\P{L}\p{Script=Han}]+/gu));
const lacking = (words: Set<string>, others: Set<string>) =>
  [...words].filter((one) => !others.has(one));

// test/web/markdown.test.ts holds the words that are drawn to the same pages.
test.skipIf(!hasShared)(
  "the words that are searched, quoted and read out are the same",
  async () => {
    const faults = [];
    for await (const { name, page } of samplePages(Number(process.env.KB_PAGES ?? 150))) {
      const body = bodyOf(page);
      const passages = chunk("", body, budget);
      const read = wordsOf(plainText(body));
      const searched = wordsOf(passages.map(({ indexed }) => indexed).join(" "));
      const units = passages.flatMap((passage) => unitsOf({ passage } as any));
      const headings = headingsOf(body).map(({ text }) => text);
      const quoted = wordsOf([...headings, ...units.map(({ plain }) => plain)].join(" "));
      // A cut through a link or a tag may bring out its words, but only ever those of the page.
      const written = new Set([...wordsOf(body), ...read]);
      const odd = {
        unsearched: lacking(read, searched),
        unquoted: lacking(read, quoted),
        unread: lacking(new Set([...searched, ...quoted]), written),
      };
      if (Object.values(odd).flat().length > 0) faults.push(`${name} ${JSON.stringify(odd)}`);
    }
    expect(faults).toEqual([]);
  },
);
