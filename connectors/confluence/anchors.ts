import type { Anchor } from "../../src/core/document.js";
import { headingsOf } from "../../src/text/markdown/headings.js";

/** An anchor for each heading: in Data Center's form if the page's title is given, else Cloud's. */
export function headingAnchors(markdown: string, url: string, title?: string): Anchor[] {
  const uses = new Map<string, number>();
  return headingsOf(markdown).map(({ line, text }) => {
    const name = title === undefined ? text.replace(/\s+/g, "-") : dataCenterName(title, text);
    const earlier = uses.get(name) ?? 0;
    uses.set(name, earlier + 1);
    const unique = earlier > 0 ? `${name}.${earlier}` : name;
    return { line, url: `${url}#${encodeURIComponent(unique.toWellFormed())}` };
  });
}

function dataCenterName(title: string, heading: string): string {
  const name = `${title}-${heading}`.replace(/\s+/g, "");
  return /^[A-Za-z]/.test(name) ? name : `id-${name}`;
}
