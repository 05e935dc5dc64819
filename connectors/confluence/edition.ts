import type { Directory, Principal } from "../../src/core/access.js";

export interface Space {
  /** What the API knows it by: its id on Cloud, its key on Data Center. */
  ref: string;
  key: string;
  current: boolean;
}

export interface Ref {
  id: string;
  type: string;
}

/** Who is listed on one item. With no viewers listed, the item adds no limit to reading. */
export interface Restrictions {
  read?: Principal[];
  update?: Principal[];
}

/** Anything with a place in a space's tree: a page, a folder, a whiteboard. */
export interface TreeNode extends Ref {
  status: string;
  parent?: Ref;
  /** The lists that came complete with a bulk answer. */
  restrictions?: Restrictions;
}

interface Versioned {
  id: string;
  status: string;
  title: string;
  version: number;
  updatedAt: string;
  /** Its address for people, after the site's. */
  webui: string;
}

/** A page or a blog post. */
export interface Page extends TreeNode, Versioned {
  spaceRef: string;
  labels: string[];
  /** In storage format; absent unless asked for. */
  body?: string;
  /** Its ancestors, if they came with it. */
  above?: TreeNode[];
}

export interface Attachment extends Versioned {
  page: Ref;
  bytes: number;
  downloadPath: string;
}

export interface Comment {
  id: string;
  version: number;
  body: string;
}

/** How Cloud and Data Center differ in their content. */
export interface Edition {
  /** At least the spaces asked for that the token can see; all of them if none is asked for. */
  spaces(wanted: { keys?: string[]; ref?: string }): Promise<Space[]>;
  /** The current pages and blog posts without bodies, and such other nodes as come in bulk. */
  contents(space: Space, restrictions: boolean): Promise<{ pages: Page[]; others: TreeNode[] }>;
  page(id: string, wanted: { type?: string; body: boolean }): Promise<Page | undefined>;
  node(ref: Ref): Promise<TreeNode | undefined>;
  /** At least the attachments of these spaces. */
  attachments(spaces: Space[]): Promise<Attachment[]>;
  attachment(id: string): Promise<Attachment | undefined>;
  /** With their replies. */
  comments(page: Page): Promise<Comment[]>;
}

/** How Cloud and Data Center differ in their people. */
export interface People {
  /** Who may view the space. Throws if that cannot be read. */
  viewers(space: Space): Promise<Principal[]>;
  /** At least the groups and accounts with these ids, as far as they exist. */
  directory(named: { groups: string[]; accounts: string[] }): Promise<Directory>;
}

/** Groups that Confluence implies. The capitals keep them apart from real ones: see `teamNamed`. */
export const SITE_USERS = "Site users";
export const LICENSED_USERS = "Licensed users";
export const PRODUCT_ADMINS = "Product admins";
