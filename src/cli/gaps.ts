import { OWNER } from "../access/gate.js";
import type { Gaps } from "../reports/gaps.js";
import { withSearcher } from "./open.js";
import type { ReadingOptions } from "./options.js";
import { show } from "./terminal.js";

export async function run(options: ReadingOptions & { limit?: number }): Promise<void> {
  const gaps = await withSearcher({ ...options, uses: ["embedding"] }, (searcher, reader) =>
    searcher.gaps(options.as === undefined ? OWNER : reader, options.limit),
  );
  show(options, gaps, render);
}

function render({ gaps, neglected, notes }: Gaps): string {
  const times = (count: number): string => `${count}×`.padStart(6);
  const questions = gaps.flatMap(({ count, question, variants }) => [
    `${times(count)} ${question}`,
    ...variants.slice(0, 3).map((variant) => `       also: ${variant}`),
  ]);
  const pages = neglected.map(
    ({ citations, title, document, updated_at }) =>
      `${times(citations)} ${title} (${document}), last edited ${updated_at.slice(0, 10)}`,
  );
  const orNone = (lines: string[]): string[] => (lines.length > 0 ? lines : ["  None."]);
  return [
    "Questions without an answer:",
    ...orNone(questions),
    "",
    "Most cited pages that nobody has edited for a year:",
    ...orNone(pages),
    ...notes.map((note) => `Note: ${note}`),
  ].join("\n");
}
