import { accessSync, constants } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import type * as Lance from "@lancedb/lancedb";
import { codeOf, KbError } from "../core/errors.js";

// The native library reads its log level as it loads, and warns about things that need no action.
process.env.LANCEDB_LOG ??= "error";

export const lance: typeof Lance = createRequire(import.meta.url)("@lancedb/lancedb");

export type { Connection, Query, Table, TakeQuery } from "@lancedb/lancedb";

/** LanceDB makes a folder there as it connects, and panics if it cannot. */
export function checkTemporaryFolder(): void {
  try {
    accessSync(`${tmpdir()}/.`, constants.W_OK);
  } catch (error) {
    throw new KbError(
      `Cannot write to the temporary folder ${tmpdir()} (${codeOf(error)}). ` +
        "Create it, or set TMPDIR to another.",
    );
  }
}

/** A query's rows as plain objects, which are many times quicker to read than Arrow's proxies. */
export async function rowsOf<Row>(query: Pick<Lance.Query, "toArrow">): Promise<Row[]> {
  const table = await query.toArrow();
  const rows: Record<string, unknown>[] = Array.from({ length: table.numRows }, () => ({}));
  for (const { name } of table.schema.fields) {
    let index = 0;
    for (const value of table.getChild(name) ?? []) {
      (rows[index++] as Record<string, unknown>)[name] = value?.toArray?.() ?? value;
    }
  }
  return rows as Row[];
}
