import type { RichTextItemResponse } from "@notionhq/client";
import type { Access } from "../../src/core/access.js";
import type { Anchor, Properties } from "../../src/core/document.js";
import type { Block, Page } from "./api.js";
import { ownBlocks, readBlockTree } from "./block-tree.js";
import { paragraphs, renderBlocks } from "./blocks.js";
import { blockDiscussions, type Discussion, renderDiscussions } from "./comments.js";
import { blockUpload, propertyUploads, type Upload } from "./files.js";
import { linkTo, undashed } from "./ids.js";
import type { Root } from "./options.js";
import { propertiesOf, propertyLines, relatedIds, titleOf } from "./properties.js";
import { headingLine } from "./rich-text.js";
import type { Place, Ref } from "./tree.js";
import type { Workspace } from "./workspace.js";

export const UNTITLED = "Untitled";

export interface Body {
  /** Empty for a page with neither title nor text. */
  markdown: string;
  anchors: Anchor[];
  properties: Properties;
  /** The ids of pages that the Markdown has no link to. */
  links: string[];
  subpages: Ref[];
  uploads: Upload[];
  /** Whether the text depends on other pages or on comments, which its edit time does not show. */
  borrows: boolean;
  warning?: string;
}

/**
 * A page as Markdown. The API fills in synced blocks, mentions and relations with the connection's
 * rights, which are wider than a reader's, so these are checked against the page's own `access`.
 */
export async function readBody(
  workspace: Workspace,
  page: Page,
  place: Place,
  discussion: Discussion,
): Promise<Body> {
  const { api, tree, options } = workspace;
  const { roots } = options;
  const restricted = hasReaders(roots);
  let borrows = false;

  async function mayBorrow(ref: Ref): Promise<boolean> {
    borrows = true;
    if (!roots) return true;
    const other = await tree.locate(api, ref);
    return other !== null && isOpenTo(place.access, other.access);
  }

  const { nodes, subpages, omitted } = await readBlockTree(api, page.id, mayBorrow);
  const onBlocks = await blockDiscussions(workspace, nodes, omitted);
  const discussions = [structuredClone(discussion), ...onBlocks];
  const shown = structuredClone(page);
  if (restricted) {
    // The title is the author's own wording, and is in the page's URL in any case.
    const columns = Object.values(shown.properties).filter(({ type }) => type !== "title");
    for (const { item, target } of mentionsIn([nodes, columns, discussions])) {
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

  const related = { titles, rollups: !restricted };
  const content = paragraphs(
    propertyLines(shown, related).map((text) => ({ text })),
    renderBlocks(nodes),
    renderDiscussions(discussions),
  );
  const title = titleOf(page) || (content.length > 0 ? UNTITLED : "");
  const lines = title ? paragraphs([{ text: headingLine(1, title) }], content) : [];
  const blocks = ownBlocks(nodes);
  return {
    markdown: lines.map(({ text }) => `${text}\n`).join(""),
    anchors: lines.flatMap(({ blockId }, index) =>
      blockId ? [{ line: index + 1, url: `${page.url}#${undashed(blockId)}` }] : [],
    ),
    properties: propertiesOf(shown, related),
    links: unwrittenLinks(blocks, subpages),
    subpages,
    uploads: options.files ? uploadsOf(page, place, blocks) : [],
    borrows: borrows || onBlocks.length > 0,
    ...(omitted.length > 0 && { warning: `Blocks left out: ${omitted.join(", ")}` }),
  };
}

/** Subpages are left out of the text, and headings are written without their links. */
function unwrittenLinks(blocks: Block[], subpages: Ref[]): string[] {
  const headings = blocks.filter(({ type }) => type.startsWith("heading_"));
  const mentioned = [...mentionsIn(headings)].map(({ target }) => target);
  return [...subpages, ...mentioned].flatMap(({ object, id }) => (object === "page" ? id : []));
}

function uploadsOf(page: Page, place: Place, blocks: Block[]): Upload[] {
  const inBlocks = blocks.flatMap((block) => blockUpload(page, place, block) ?? []);
  const all = [...propertyUploads(page, place), ...inBlocks];
  return [...new Map(all.map((upload) => [upload.id, upload])).values()];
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
