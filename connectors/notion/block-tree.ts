import { isFullBlock } from "@notionhq/client";
import type { Api, Block } from "./api.js";
import type { BlockNode } from "./blocks.js";
import { isRefusal } from "./errors.js";
import type { Ref } from "./tree.js";

export interface BlockTree {
  nodes: BlockNode[];
  /** The pages and databases that lie in this page. */
  subpages: Ref[];
  /** Each block that was left out, with the reason. */
  omitted: string[];
}

/** Reads a page's blocks to any depth. `mayCopy` is asked about each synced block's original. */
export async function readBlockTree(
  api: Api,
  pageId: string,
  mayCopy: (original: Ref) => Promise<boolean>,
): Promise<BlockTree> {
  const subpages: Ref[] = [];
  const omitted: string[] = [];

  async function childrenOf(id: string, above: string[]): Promise<BlockNode[]> {
    const nodes: BlockNode[] = [];
    for (const block of await api.children(id)) {
      if (!isFullBlock(block)) omitted.push(`${block.id} (Notion gave only its id.)`);
      else if (block.type === "child_page") subpages.push({ object: "page", id: block.id });
      else if (block.type === "child_database") subpages.push({ object: "database", id: block.id });
      else nodes.push({ block, children: await contentOf(block, [...above, id]) });
    }
    return nodes;
  }

  async function contentOf(block: Block, above: string[]): Promise<BlockNode[]> {
    const original = block.type === "synced_block" && block.synced_block.synced_from?.block_id;
    if (original && !(await mayCopy({ object: "block", id: original }))) {
      omitted.push(`${block.id} (Its original is not indexed for all readers of this page.)`);
      return [];
    }
    const nodes: BlockNode[][] = [];
    for (const id of containersOf(block).filter((id) => !above.includes(id))) {
      try {
        nodes.push(await childrenOf(id, above));
      } catch (error) {
        // A passing fault fails the page instead, so that its last good text stays in the index.
        if (!isRefusal(error)) throw error;
        omitted.push(`${block.id} (${error.message})`);
      }
    }
    return nodes.flat();
  }

  return { nodes: await childrenOf(pageId, []), subpages, omitted };
}

/** The blocks that lie in the page itself, which those in the copy of a synced block do not. */
export function ownBlocks(nodes: BlockNode[]): Block[] {
  return nodes.flatMap(({ block, children }) => {
    const isCopy = block.type === "synced_block" && block.synced_block.synced_from;
    return isCopy ? [block] : [block, ...ownBlocks(children)];
  });
}

/** The blocks whose children make up the content of this one. */
function containersOf(block: Block): string[] {
  if (block.type === "synced_block" && block.synced_block.synced_from) {
    return [block.synced_block.synced_from.block_id];
  }
  if (block.has_children) return [block.id];
  if (block.type === "meeting_notes") {
    return Object.values(block.meeting_notes.children ?? {}).filter(Boolean);
  }
  return [];
}
