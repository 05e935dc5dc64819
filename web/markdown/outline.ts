import Slugger, { slug } from "github-slugger";
import type { ReadResult } from "../../src/service/results.js";
import { decoded } from "../state/address.js";
import { ID_PREFIX } from "./sanitise.js";

export interface Section {
  heading: string;
  level: number;
  anchor: string;
}

const HEADINGS = "h1, h2, h3, h4, h5, h6";

/** Gives each heading an id, the server's where it has one, and lists them. */
export function nameHeadings(nodes: DocumentFragment, known: ReadResult["outline"]): Section[] {
  const anchors = new Map(known.map(({ line, anchor }) => [`${line}`, anchor]));
  const slugger = new Slugger();
  return Array.from(nodes.querySelectorAll(HEADINGS), (element) => {
    const heading = element.textContent?.trim() ?? "";
    const ownSlug = slugger.slug(heading);
    element.id ||= ID_PREFIX + (anchors.get(element.getAttribute("data-line") ?? "") || ownSlug);
    const anchor = element.id.slice(ID_PREFIX.length);
    return { heading, level: Number(element.localName[1]), anchor };
  }).filter(({ heading }) => heading);
}

/** Wikis spell anchors in many ways, so the last resort is a heading with the same letters. */
export function findAnchor(article: Element, hash: string): HTMLElement | undefined {
  const anchor = decoded(hash).replace(ID_PREFIX, "");
  const letters = (text: string): string => slug(text).replace(/[-_]/g, "");
  const wanted = letters(anchor);
  return (
    document.getElementById(ID_PREFIX + anchor) ??
    [...article.querySelectorAll<HTMLElement>(HEADINGS)].find(
      ({ textContent }) => letters(textContent ?? "") === wanted,
    )
  );
}
