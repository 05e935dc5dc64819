import { createRequire } from "node:module";

export const VERSION: string = createRequire(import.meta.url)("kb-mcp/package.json").version;

/** Raise it when the same PDF, Office or HTML file would give other Markdown. Pages are read again. */
export const CONVERSION_VERSION = 3;

/** Raise it when the same text would be masked differently. Pages are read again. */
export const MASKING_VERSION = 3;
