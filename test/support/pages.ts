import { expect } from "vitest";
import { openKnowledgeBase } from "../../src/index.js";
import { fingerprint, githubAnchors } from "../../src/kit/index.js";
import { tempDir } from "./files.js";
import { atEnd } from "./kb.js";

/** A connector over an array, which a test may change between syncs. A page needs only an id. */
export function connectorOf(pages: any[]) {
  const complete = (page) => {
    const { id, title = id, markdown = `Text of ${title}.` } = page;
    const { url = `https://docs.example.com/${id}` } = page;
    const usual = { access: [], tags: [], updatedAt: "2026-01-01T00:00:00.000Z" };
    const version = fingerprint(JSON.stringify(page));
    return {
      ...usual,
      title,
      markdown,
      url,
      version,
      anchors: githubAnchors(markdown, url),
      ...page,
    };
  };
  return {
    async *list() {
      for (const page of pages) {
        const { id, version, access, ancestors } = complete(page);
        yield { id, version, access, ancestors };
      }
    },
    async fetch(id: string) {
      const page = pages.find((one) => one.id === id);
      return page ? complete(page) : null;
    },
  };
}

/** A synced knowledge base with a source for each array of pages. */
export async function openPages(sources: Record<string, any[]>, settings = {}) {
  const names = Object.keys(sources);
  const base = await openKnowledgeBase({
    baseDir: tempDir(),
    config: {
      rerank: false,
      sources: Object.fromEntries(names.map((name) => [name, { type: name }])),
      ...settings,
    },
    connectors: Object.fromEntries(names.map((name) => [name, connectorOf(sources[name]!)])),
  });
  atEnd(() => base.close());
  const report = await base.sync();
  expect(report.sources.flatMap(({ error, failed }) => error ?? failed)).toEqual([]);
  return base;
}
