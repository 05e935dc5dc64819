import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import notion from "../../connectors/notion/index.js";
import type { Connector } from "../../src/core/connector.js";
import { collect } from "../../src/kit/paginate.js";
import { listen } from "../support/loopback.js";
import { hasShared, shared } from "../support/shared.js";
import { connect, signal } from "./contract.js";

const HOME = "00000000-0000-4000-8000-000000000001";
const RICH_TEXT = "00000000-0000-4000-8000-000000000003";
const ALL_BLOCKS = "00000000-0000-4000-8000-000000000004";
const ALL_PROPERTIES = "38b9ce7b-60a4-81b3-80cb-df63cbb9d090";
const FORMULAS = "38a9ce7b-60a4-8136-9fb7-c2f65a20b2e1";

function recording(name: string): { method: string; url: string; responseBody: any }[] {
  const file = shared(`services/data/notion/api/ultimate-notion/${name}.json`);
  return JSON.parse(readFileSync(file, "utf8"));
}

function plainTexts(value: any): string[] {
  if (typeof value !== "object" || value === null) return [];
  return "plain_text" in value ? [value.plain_text] : Object.values(value).flatMap(plainTexts);
}

/** Answers from the recordings. A page whose blocks were not recorded has none. */
function replay() {
  const search = recording("search_page");
  const exchanges = [...search, ...recording("page_to_markdown"), ...recording("rich_text_md")];
  const answers = new Map(exchanges.map((one) => [new URL(one.url).pathname, one.responseBody]));
  const pages = search[0]!.responseBody;
  for (const page of pages.results) answers.set(`/v1/pages/${page.id}`, page);
  return listen(async (request) => {
    const { pathname } = new URL(request.url);
    if (pathname === "/v1/search") {
      const { filter } = (await request.json()) as any;
      return Response.json(filter.value === "page" ? pages : recording("wiki_db")[0]!.responseBody);
    }
    if (answers.has(pathname)) return Response.json(answers.get(pathname));
    if (pathname.endsWith("/children")) return Response.json({ results: [], has_more: false });
    return Response.json({ code: "object_not_found", message: "Not recorded." }, { status: 404 });
  });
}

describe.skipIf(!hasShared)("responses recorded from Notion", () => {
  let server: Awaited<ReturnType<typeof listen>>;
  let connector: Connector;
  const read = async (id: string) => (await connector.fetch(id, signal))!;

  beforeAll(async () => {
    server = await replay();
    connector = await connect(notion, { token: "t", apiUrl: server.url, requestsPerSecond: 1000 });
  });
  afterAll(() => server.close());

  test("every page of a search is listed under its top page", async () => {
    const entries = await collect(connector.list(signal));
    expect(entries).toHaveLength(25);
    for (const { id, ancestors } of entries) expect(ancestors![0] ?? id).toBe(HOME);
  });

  test.each([
    ["page_to_markdown", ALL_BLOCKS],
    ["rich_text_md", RICH_TEXT],
  ])("no text of %s is lost, and no signed address is kept", async (name, id) => {
    const { markdown, warning } = await read(id);
    const lines = plainTexts(recording(name)).flatMap((words) => words.split("\n"));
    expect(lines.length).toBeGreaterThan(20);
    for (const line of lines) expect(markdown).toContain(line.trim());
    expect(markdown).not.toMatch(/X-Amz|undefined|\[object/);
    expect(warning).toBeUndefined();
  });

  test("a row shows its properties, formulas and rollups, and not the empty ones", async () => {
    const { markdown, title } = await read(ALL_PROPERTIES);
    expect(title).toBe("Item 1");
    expect(markdown).toContain("- ID: 2\n- Number: 1\n- Rollup: 0\n- Status: Not started\n");
    expect(markdown).not.toMatch(/undefined|null|\[object|: $/m);
    const formulas = await read(FORMULAS);
    expect(formulas.markdown).toContain("- Checkbox: Yes\n");
    expect(formulas.markdown).toContain("- Date: 2024-11-25T14:08:00.000+00:00\n");
    expect(formulas.tags).toEqual(["Done", "In Progress"]);
  });
});
