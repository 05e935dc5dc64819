import type { CheerioAPI } from "cheerio";

const TARGETS = ["page", "blog-post", "content-entity"].map((kind) => `ac\\:link > ri\\:${kind}`);

/**
 * The pages that a body links to or includes. Storage format names most of them by space and title,
 * so those are given as Confluence's own `/display/` addresses.
 */
export function linksIn($: CheerioAPI, siteUrl: string, spaceKey: string): string[] {
  const links = $.root()
    .find(TARGETS.join(", "))
    .toArray()
    .flatMap(({ attribs }) => {
      const title = attribs["ri:content-title"];
      if (!title) return attribs["ri:content-id"] ?? [];
      const day = attribs["ri:posting-day"]?.split("/") ?? [];
      const names = [attribs["ri:space-key"] || spaceKey, ...day, title];
      return `${siteUrl}/display/${names.map(segment).join("/")}`;
    });
  return [...new Set(links)];
}

function segment(name: string): string {
  return encodeURIComponent(name.toWellFormed()).replaceAll("%20", "+");
}
