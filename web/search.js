import { api } from "./api.js";
import { dateOf, el, notesList, outsideLink } from "./dom.js";
import { marking, renderMarkdown, splitting } from "./markdown.js";

/** The last result, so that coming back from a document shows it at once and asks nothing twice. */
let last = {};

export function forgetResult() {
  last = {};
}

export async function searchView({ main, query, status, go }) {
  const question = query.get("q")?.trim() ?? "";
  const chosen = query.getAll("source");
  const results = el("div", { class: "results", "aria-live": "polite" });
  main.append(searchForm(question, chosen, status.sources, go), results);
  if (!question) {
    results.append(...notesList(status.notes));
    main.querySelector("input").focus();
    return;
  }

  document.title = `${question} · Knowledge base`;
  const show = (result) => results.replaceChildren(...resultNodes(result, query));
  if (last.key !== `${query}`) {
    results.append(el("p", { class: "waiting" }, "Searching…"));
    if (status.writes_answers) {
      show(await api("tools/search_knowledge", { query: question, sources: chosen }));
      results.prepend(el("p", { class: "waiting" }, "Writing an answer…"));
    }
    const result = await api("tools/ask_knowledge", { question, sources: chosen });
    last = { key: `${query}`, result };
  }
  show(last.result);
}

function searchForm(question, chosen, sources, go) {
  const submit = (event) => {
    event.preventDefault();
    forgetResult();
    go(`?${new URLSearchParams(new FormData(form))}`);
  };
  const filter = ({ name, documents }) =>
    el(
      "label",
      { class: "chip" },
      el("input", {
        type: "checkbox",
        id: `source-${name}`,
        name: "source",
        value: name,
        checked: chosen.includes(name),
        onchange: (event) => question && submit(event),
      }),
      name,
      el("small", {}, documents.toLocaleString()),
    );
  const box = el("input", {
    type: "search",
    id: "question",
    name: "q",
    value: question,
    maxlength: 2000,
    required: true,
    autocomplete: "off",
    placeholder: "Ask a question, or paste an error",
    "aria-label": "Question or keywords",
  });
  const form = el(
    "form",
    { role: "search", class: question ? "search" : "search empty", onsubmit: submit },
    !question && el("h1", {}, "What do you want to know?"),
    el("div", { class: "box" }, box, el("button", { class: "primary" }, "Search")),
    el("fieldset", { "aria-label": "Only these sources" }, sources.map(filter)),
  );
  return form;
}

function resultNodes(result, query) {
  const readerLink = (place, attributes, ...children) => {
    const target = new URLSearchParams(query);
    target.set("document", place.document);
    target.set("lines", place.lines.join("-"));
    return el("a", { href: `?${target}`, ...attributes }, ...children);
  };
  const { status, passages, notes, marks } = result;
  const heading = status === "not_found" ? "Nearest passages" : "Passages";
  return [
    ...notesList(notes),
    status && answerCard(result, readerLink),
    passages.length > 0 && el("h2", { class: "label" }, heading),
    ...passages.map((passage) => passageCard(passage, marking(marks), readerLink)),
  ].filter(Boolean);
}

function answerCard({ status, answer, citations }, readerLink) {
  if (status === "not_found") {
    const heading = el("h2", { class: "label" }, "No answer");
    return el("section", { class: "answer missing" }, heading, el("p", {}, answer));
  }
  const cite = (mark) => {
    const citation = citations.find(({ n }) => mark === `[${n}]`);
    if (!citation) return mark;
    const attributes = { class: "cite", "aria-label": `Citation ${citation.n}: ${citation.title}` };
    return readerLink(citation, attributes, `${citation.n}`);
  };
  const source = (citation) =>
    el(
      "li",
      {},
      el("span", { class: "cite" }, `${citation.n}`),
      readerLink(citation, {}, citation.title),
      el("small", {}, linesOf(citation)),
    );
  return el(
    "section",
    { class: "answer" },
    el("h2", { class: "label" }, "Answer"),
    renderMarkdown(answer, { text: splitting(/((?<!\w)\[\d+\])/, cite) }),
    el("ol", { class: "citations" }, citations.map(source)),
  );
}

function passageCard(passage, text, readerLink) {
  const { title, headings, source, url, context, updated_at } = passage;
  const path = headings.filter((heading) => heading !== title).join(" › ");
  // The card's own title says what the passage's opening headings would.
  const body = passage.text.replace(/^(?:#{1,6} .*\n+)+/, "");
  const rule = context && `|${" --- |".repeat(context.split(/(?<!\\)\|/).filter(Boolean).length)}`;
  return el(
    "article",
    { class: "passage" },
    el("h3", {}, readerLink(passage, {}, title, path && el("span", {}, ` › ${path}`))),
    renderMarkdown(context ? `${context}\n${rule}\n${body}` : body, { base: url, text }),
    el(
      "footer",
      {},
      [source, linesOf(passage), dateOf(updated_at)].map((fact) => el("span", {}, fact)),
      outsideLink(url, "Open at the source ↗"),
    ),
  );
}

function linesOf({ lines: [from, to] }) {
  return from === to ? `line ${from}` : `lines ${from}–${to}`;
}
