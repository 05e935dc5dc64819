import type { RichTextItemResponse } from "@notionhq/client";
import type { Access } from "../../src/core/access.js";
import type { Anchor } from "../../src/core/document.js";
import type { Api, Page } from "./api.js";
import { readBlockTree } from "./block-tree.js";
import { paragraphs, renderBlocks } from "./blocks.js";
import { linkTo, undashed } from "./ids.js";
import type { Root } from "./options.js";
import { propertyLines, relatedIds, titleOf } from "./properties.js";
import { headingLine } from "./rich-text.js";
import type { Ref, Tree } from "./tree.js";

export const UNTITLED = "Untitled";

export interface Body {
  /** Empty for a page with neither title nor text. */
  markdown: string;
  anchors: Anchor[];
  subpages: Ref[];
  /** Whether the text depends on other pages in a way that its edit time does not show. */
  borrows: boolean;
  warning?: string;
}

export interface Workspace {
  api: Api;
  tree: Tree;
  roots: Root[] | undefined;
}

/**
 * A page as Markdown. The API fills in synced blocks, mentions and relations with the connection's
 * rights, which are wider than a reader's, so these are checked against the page's own `access`.
 */
export async function readBody(workspace: Workspace, page: Page, access: Access): Promise<Body> {
  const { api, tree, roots } = workspace;
  const restricted = hasReaders(roots);
  let borrows = false;

  async function mayBorrow(ref: Ref): Promise<boolean> {
    borrows = true;
    if (!roots) return true;
    const place = await tree.locate(api, ref);
    return place !== null && isOpenTo(access, place.access);
  }

  const { nodes, subpages, omitted } = await readBlockTree(api, page.id, mayBorrow);
  const shown = structuredClone(page);
  if (restricted) {
    // The title is the author's own wording, and is in the page's URL in any case.
    const columns = Object.values(shown.properties).filter(({ type }) => type !== "title");
    for (const { item, target } of mentionsIn([nodes, columns])) {
      if (await mayBorrow(target)) continue;
      item.plain_text = "another page";
      item.href = linkTo(target.id);
    }
  }

  const titles = new Map<string, string>();
  for (const id of relatedIds(page)) {
    if (restricted && !(await mayBorrow({ object: "page", id }))) continue;
    titles.set(id, (await tree.title(api, id)) ?? "");
  }

  const properties = propertyLines(shown, { titles, rollups: !restricted });
  const content = paragraphs(
    properties.map((text) => ({ text })),
    renderBlocks(nodes),
  );
  const title = titleOf(page) || (content.length > 0 ? UNTITLED : "");
  const lines = title ? paragraphs([{ text: headingLine(1, title) }], content) : [];
  return {
    markdown: lines.map(({ text }) => `${text}\n`).join(""),
    anchors: lines.flatMap(({ blockId }, index) =>
      blockId ? [{ line: index + 1, url: `${page.url}#${undashed(blockId)}` }] : [],
    ),
    subpages,
    borrows,
    ...(omitted.length > 0 && { warning: `Blocks left out: ${omitted.join(", ")}` }),
  };
}

/** Whether the pages of this source differ in who may read them. */
export function hasReaders(roots: Root[] = []): boolean {
  return roots.some(({ readers }) => readers !== undefined);
}

/** Whether everyone whom `readers` admits is sure to be admitted by `rule` too. */
function isOpenTo(readers: Access, rule: Access): boolean {
  return rule.every(
    (level) =>
      level.includes("everyone") || readers.some((own) => own.every((one) => level.includes(one))),
  );
}

/** Rich text occurs under many keys, so this looks everywhere. */
function* mentionsIn(value: unknown): Generator<{ item: RichTextItemResponse; target: Ref }> {
  if (typeof value !== "object" || value === null) return;
  const item = value as RichTextItemResponse;
  if (item.type !== "mention") {
    for (const inner of Object.values(value)) yield* mentionsIn(inner);
  } else if (item.mention.type === "page") {
    yield { item, target: { object: "page", id: item.mention.page.id } };
  } else if (item.mention.type === "database") {
    yield { item, target: { object: "database", id: item.mention.database.id } };
  }
}
