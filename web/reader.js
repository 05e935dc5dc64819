import { api } from "./api.js";
import { el, outsideLink } from "./dom.js";
import { renderMarkdown } from "./markdown.js";

/** Of a long document, this many lines before the cited ones are shown. */
const LINES_BEFORE = 2000;
const PARTS_AT_ONCE = 12;

export async function readerView({ main, query }) {
  const name = query.get("document");
  const cited = (query.get("lines") ?? "").split("-").map(Number);
  const back = new URLSearchParams(query);
  back.delete("document");
  back.delete("lines");
  const backLink = el("a", { href: `?${back}`, id: "back" }, "← Back to the search");
  const bar = el("div", { class: "reader-bar" }, backLink);
  const article = el("article", { class: "reader", tabindex: -1 });
  main.append(bar, article);

  async function showFrom(first, column) {
    let part = { next_line: first, next_column: column };
    let markdown = "";
    for (let count = 0; part.next_line; count++) {
      if (count >= PARTS_AT_ONCE && !(part.next_line <= cited[1])) break;
      const range = { from_line: part.next_line, from_column: part.next_column };
      part = await api("tools/read_document", { document: name, ...range });
      markdown += part.text + (part.next_column ? "" : "\n");
    }
    const lines = cited.map((line) => line - first + 1);
    article.append(renderMarkdown(markdown, { base: part.url, lines }));
    const more = ({ target }) =>
      showFrom(part.next_line, part.next_column).then(() => target.remove());
    if (part.next_line) article.append(el("button", { onclick: more }, "Read on"));
    return part;
  }

  const first = Math.max(1, (cited[0] || 1) - LINES_BEFORE);
  const { title, url } = await showFrom(first);
  if (first > 1) {
    const start = new URLSearchParams({ ...Object.fromEntries(back), document: name });
    article.prepend(el("a", { href: `?${start}` }, "Read from the start"));
  }
  if (!article.querySelector("h1")) article.prepend(el("h1", {}, title));
  document.title = `${title} · Knowledge base`;
  bar.append(outsideLink(url, "Open at the source ↗") ?? el("small", {}, name));
  article.focus({ preventScroll: true });
  article.querySelector(".cited")?.scrollIntoView();
}
