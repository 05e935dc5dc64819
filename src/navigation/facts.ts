import type { Properties } from "../core/document.js";
import { type Note, sizeOf } from "../core/results.js";
import type { CatalogueEntry as Page } from "../store/catalogue.js";
import type { StoredDocument } from "../store/rows.js";
import type { Catalogue } from "./catalogue.js";
import { type Link, type LinkTargets, linksOf, linksTo, type PageName } from "./links.js";
import { type OutlineEntry, outlineOf } from "./outline.js";
import { pathOf } from "./tree.js";

/** What is known of a page besides its text. */
export interface PageFacts {
  document: string;
  title: string;
  url: string;
  updated_at: string;
  author?: string;
  path: string[];
  tags: string[];
  properties: Properties;
  outdated?: true;
  front_matter_lines?: number;
  outline: OutlineEntry[];
  links: Link[];
  linked_from: PageName[];
}

/** The share of the lists' room that each can claim. What one does not need goes to the others. */
const SHARES = { outline: 5, links: 2.5, linked_from: 1.5, properties: 1 };
/** Up to this size, a page's outline and links are repeated with every part of it. */
const SHORT_LISTS = 1000;

export function factsOf(
  catalogue: Catalogue,
  page: Page,
  stored: StoredDocument,
  targets: LinkTargets,
): PageFacts {
  return {
    document: page.document,
    title: page.title,
    url: page.url,
    updated_at: stored.updatedAt,
    ...(stored.author && { author: stored.author }),
    path: pathOf(page),
    tags: stored.tags,
    properties: stored.properties ?? {},
    ...(page.outdated && { outdated: true }),
    ...(stored.frontMatterLines && { front_matter_lines: stored.frontMatterLines }),
    outline: outlineOf(stored),
    links: linksOf(catalogue, page, targets.get(page.document)),
    linked_from: linksTo(catalogue, page, targets),
  };
}

/** For a part of a page whose lists are long: only the headings and links of that part. */
export function factsOfPart(facts: PageFacts, all: string[], from: number, to: number): PageFacts {
  const { outline, links } = facts;
  if (sizeOf([outline, links]) <= SHORT_LISTS) return facts;
  const text = all.slice(from - 1, to).join("\n");
  const isWritten = (target: string): boolean => text.includes(target.replace(/\]\]$/, ""));
  return {
    ...facts,
    outline: outline.filter(({ line }) => line >= from && line <= to),
    links: links.filter(({ targets }) => targets.some(isWritten)),
  };
}

/** Cuts the lists to about that many characters in all, and says so. */
export function shortened(
  facts: PageFacts,
  characters: number,
): { facts: PageFacts; notes: Note[] } {
  const room = roomFor(facts, characters);
  const lists = {
    outline: topHeadings(facts.outline, room.outline),
    links: fitting(facts.links, room.links),
    linked_from: fitting(facts.linked_from, room.linked_from),
  };
  const properties = Object.entries(facts.properties);
  const bySize = properties.toSorted((a, b) => sizeOf(a) - sizeOf(b));
  const kept = new Set(fitting(bySize, room.properties));
  const counts: [what: string, shown: number, all: number][] = [
    ["headings", lists.outline.length, facts.outline.length],
    ["linked pages", lists.links.length, facts.links.length],
    ["pages that link here", lists.linked_from.length, facts.linked_from.length],
    ["properties", kept.size, properties.length],
  ];
  const cuts = counts.flatMap(([what, shown, all]) =>
    shown < all ? `${shown} of ${all} ${what}` : [],
  );
  return {
    facts: {
      ...facts,
      ...lists,
      properties: Object.fromEntries(properties.filter((one) => kept.has(one))),
    },
    notes: cuts.length > 0 ? [{ kind: "assistant", text: `Listed are ${cuts.join(", ")}.` }] : [],
  };
}

function roomFor(facts: PageFacts, characters: number): typeof SHARES {
  const lists = { ...facts, properties: Object.entries(facts.properties) };
  const names = Object.keys(SHARES) as (keyof typeof SHARES)[];
  names.sort((a, b) => sizeOf(lists[a]) / SHARES[a] - sizeOf(lists[b]) / SHARES[b]);
  const room = { ...SHARES };
  let [left, claims] = [characters, names.reduce((sum, name) => sum + SHARES[name], 0)];
  for (const name of names) {
    room[name] = Math.min(sizeOf(lists[name]), (left * SHARES[name]) / claims);
    left -= room[name];
    claims -= SHARES[name];
  }
  return room;
}

function fitting<Item>(items: Item[], room: number): Item[] {
  let used = 0;
  const end = items.findIndex((item) => {
    used += sizeOf(item) + 1;
    return used > room;
  });
  return end < 0 ? items : items.slice(0, end);
}

/** The deepest headings go first, so that the outline still spans the page. */
function topHeadings(outline: OutlineEntry[], room: number): OutlineEntry[] {
  const byLevel = outline.toSorted((a, b) => a.level - b.level);
  return fitting(byLevel, room).sort((a, b) => a.line - b.line);
}
