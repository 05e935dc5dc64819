import { createRequire } from "node:module";
import type * as Arrow from "apache-arrow";

/** The CommonJS build, which LanceDB loads. An import would load a second copy, which is slow. */
export const arrow: typeof Arrow = createRequire(import.meta.url)("apache-arrow");
