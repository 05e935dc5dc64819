import { isUnreadable } from "./api.js";
import type { Edition, Ref, TreeNode } from "./edition.js";

export interface Lineage {
  /** Topmost first. */
  ancestors: TreeNode[];
  /** The ancestor at which the way up ended, because it could not be read. */
  unreadable?: Ref;
}

/** Who is above whom. Nodes that it was not given are read once, when first needed. */
export class Tree {
  readonly #edition: Edition;
  readonly #nodes: Map<string, TreeNode | undefined>;

  constructor(edition: Edition, known: TreeNode[]) {
    this.#edition = edition;
    this.#nodes = new Map(known.map((node) => [node.id, node]));
  }

  async lineage(node: TreeNode): Promise<Lineage> {
    const ancestors: TreeNode[] = [];
    let ref = node.parent;
    while (ref) {
      if (!this.#nodes.has(ref.id)) this.#nodes.set(ref.id, await this.#read(ref));
      const parent = this.#nodes.get(ref.id);
      // A trashed node has lost its own parent, and moves during a listing can make a loop.
      if (!parent || ["trashed", "deleted"].includes(parent.status) || ancestors.includes(parent)) {
        return { ancestors, unreadable: ref };
      }
      ancestors.unshift(parent);
      ref = parent.parent;
    }
    return { ancestors };
  }

  async #read(ref: Ref): Promise<TreeNode | undefined> {
    try {
      return await this.#edition.node(ref);
    } catch (error) {
      if (isUnreadable(error)) return undefined;
      throw error;
    }
  }
}
