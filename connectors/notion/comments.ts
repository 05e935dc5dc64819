import type { Comment, Page } from "./api.js";
import { ownBlocks } from "./block-tree.js";
import { type BlockNode, type Line, paragraphs, prose } from "./blocks.js";
import { isRefusal } from "./errors.js";
import { headingLine, inlineMarkdown } from "./rich-text.js";
import type { Workspace } from "./workspace.js";

/** The open comments on one page or block. */
export interface Discussion {
  on: string;
  comments: Comment[];
}

/** Layout, on which nobody can comment. */
const UNCOMMENTED = new Set(["column_list", "column", "divider"]);

/** The comments at the top of a page. They move no edit time, so every sync asks for them. */
export async function pageDiscussion({ api, options }: Workspace, page: Page): Promise<Discussion> {
  return { on: page.id, comments: options.comments ? await api.comments(page.id) : [] };
}

/** Notion does not say which blocks have comments, so each costs a request. */
export async function blockDiscussions(
  { api, options }: Workspace,
  nodes: BlockNode[],
  omitted: string[],
): Promise<Discussion[]> {
  if (options.comments !== true) return [];
  const discussions: Discussion[] = [];
  for (const { id } of ownBlocks(nodes).filter(({ type }) => !UNCOMMENTED.has(type))) {
    try {
      discussions.push({ on: id, comments: await api.comments(id) });
    } catch (error) {
      if (!isRefusal(error)) throw error;
      omitted.push(`the comments on ${id} (${error.message})`);
    }
  }
  return discussions.filter(({ comments }) => comments.length > 0);
}

export function renderDiscussions(discussions: Discussion[]): Line[] {
  const comments = discussions.flatMap(({ on, comments }) =>
    comments.map(({ rich_text }) =>
      prose(inlineMarkdown(rich_text)).map((line) => ({ ...line, blockId: on })),
    ),
  );
  const [first] = comments.flat();
  if (!first) return [];
  return paragraphs([{ text: headingLine(2, "Comments"), blockId: first.blockId }], ...comments);
}
