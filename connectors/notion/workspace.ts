import type { Api } from "./api.js";
import type { Options } from "./options.js";
import type { Tree } from "./tree.js";

export interface Workspace {
  api: Api;
  tree: Tree;
  options: Options;
  signal: AbortSignal;
}
