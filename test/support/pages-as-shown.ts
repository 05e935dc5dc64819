import { readdirSync } from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { openSource } from "../connectors/markdown-folder.js";
import { shared } from "./shared.js";

/** A seeded sample of each shared set's pages, as the Markdown connector hands them over. */
export async function* samplePages(most: number) {
  for (const set of readdirSync(shared("evalsets"))) {
    const extensions = { ".html.md.erb": "markdown" };
    const { list, fetch } = await openSource({ path: shared("evalsets", set, "docs"), extensions });
    const ids = (await list()).map(({ id }) => id);
    expect(ids.length).toBeGreaterThan(0);
    const size = Math.min(most, ids.length);
    const some = fc.shuffledSubarray(ids, { minLength: size, maxLength: size });
    for (const id of fc.sample(some, { seed: 16, numRuns: 1 })[0]!) {
      const page = await fetch(id).catch(
        (error) => void expect(error.message).toContain("no text"),
      );
      if (page) yield { name: `${set}/${id}`, page };
    }
  }
}
