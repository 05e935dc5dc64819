import type { Diagnostic } from "../core/passage.js";
import { oneLine } from "../text/lines.js";

const MOST_SHOWN = 20;

/** Indented lines about a source's documents. */
export function diagnosticLines(source: {
  error?: string;
  failed?: Diagnostic[];
  skipped?: Diagnostic[];
  warnings?: Diagnostic[];
}): string[] {
  const lines = source.error ? [`  error: ${source.error}`] : [];
  const lists = { failed: source.failed, skipped: source.skipped, warning: source.warnings };
  for (const [label, findings = []] of Object.entries(lists)) {
    for (const { id, reason } of findings.slice(0, MOST_SHOWN)) {
      lines.push(`  ${label}: ${id ? `${oneLine(id)}: ` : ""}${reason}`);
    }
    const more = findings.length - MOST_SHOWN;
    if (more > 0) lines.push(`  ${label}: and ${more} more, which --json lists`);
  }
  return lines;
}
