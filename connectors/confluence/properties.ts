import { load } from "cheerio";
import type { Properties } from "../../src/core/document.js";

/** Marks what a Page Properties macro holds, once the body is HTML. */
export const PROPERTIES_MARK = "data-page-properties";

/** The names and values of a page's Page Properties tables, which may run down or across. */
export function propertiesIn(html: string): Properties {
  if (!html.includes(PROPERTIES_MARK)) return {};
  const $ = load(html);
  $("p, li, br, div").after(" ");
  const pairs = $(`[${PROPERTIES_MARK}]`)
    .toArray()
    .flatMap((macro) => {
      const rows = $(macro).find("table").first().children().children("tr");
      const [first = [], ...rest] = rows.toArray().map((row) =>
        $(row)
          .children()
          .toArray()
          .map((cell) => $(cell).text().replace(/\s+/g, " ").trim()),
      );
      const runsAcross = rows.first().children("td").length === 0;
      return runsAcross ? first.map((name, n) => [name, rest[0]?.[n]]) : [first, ...rest];
    });
  return Object.fromEntries(pairs.filter(([name, value]) => name && value));
}
