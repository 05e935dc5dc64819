import type { AccessExplanation } from "../access/explain.js";
import { asLines } from "../service/render.js";
import { withSearcher } from "./open.js";
import type { ReadingOptions } from "./options.js";
import { show } from "./terminal.js";

export async function run(options: ReadingOptions, document: string): Promise<void> {
  const explanation = await withSearcher({ ...options, uses: [] }, (searcher, reader) =>
    searcher.explainAccess(reader, document),
  );
  show(options, explanation, render);
}

function render({ document, user, allowed, holds, levels, notes }: AccessExplanation): string {
  const steps = levels.map(({ admits, matched, passed }, index) => {
    const verdict = passed ? `passed as ${matched.join(", ")}` : "refused";
    return `Level ${index + 1} admits ${admits.join(", ") || "nobody"}: ${verdict}`;
  });
  return asLines([
    `${allowed ? "Allowed" : "Denied"}: ${user ?? "a caller with no identity"} may${allowed ? "" : " not"} read ${document}`,
    `They count as: ${holds.join(", ")}`,
    ...(steps.length > 0 ? steps : ["The document is open to everyone."]),
    ...notes.map((note) => `Note: ${note}`),
  ]);
}
