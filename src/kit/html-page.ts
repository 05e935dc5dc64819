import type { CheerioAPI } from "cheerio";
import type { Anchor } from "../core/document.js";
import { headingsOf } from "../core/markdown.js";
import type { ConvertedFile } from "./files.js";
import { htmlToMarkdown } from "./html.js";
import { confluencePage, type HtmlPage, notionPage, textOf } from "./html-exports.js";
import { parseHtml } from "./html-parse.js";

/** A whole HTML file: its title, and its content without the navigation around it. */
export function convertHtml(bytes: Uint8Array, url: string): ConvertedFile {
  const $ = parseHtml(bytes);
  const { title, content } = confluencePage($) ?? notionPage($) ?? webPage($);
  const markdown = htmlToMarkdown($(content).first().html() ?? "");
  return { title: title || undefined, markdown, anchors: anchorsOf($, markdown, url) };
}

function webPage($: CheerioAPI): HtmlPage {
  const main = "main, [role=main]";
  const content = $(main).length === 1 ? main : "body";
  $("nav, [role=navigation], body > footer").empty();
  return { title: textOf($, "head > title") || textOf($, "h1"), content };
}

/** Each heading links to its own id, or to the top of the page if it has none. */
function anchorsOf($: CheerioAPI, markdown: string, url: string): Anchor[] {
  const idsByWords = new Map<string, (string | undefined)[]>();
  for (const element of $("h1, h2, h3, h4, h5, h6").toArray().reverse()) {
    const heading = $(element);
    const words = wordsOf(heading.text());
    const ids = idsByWords.get(words) ?? [];
    // Documentation generators put the id on the section that the heading opens.
    const sectionId = heading.prev().length === 0 ? heading.parent("section").attr("id") : "";
    ids.push(heading.attr("id") || sectionId);
    idsByWords.set(words, ids);
  }
  return headingsOf(markdown).map(({ line, text }) => {
    const id = idsByWords.get(wordsOf(text))?.pop();
    return { line, url: id ? `${url}#${encodeURIComponent(id)}` : url };
  });
}

function wordsOf(text: string): string {
  return text.replace(/[^\p{L}\p{N}]/gu, "");
}
