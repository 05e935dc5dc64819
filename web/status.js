import { api } from "./api.js";
import { dateOf, el, notesList, timeOf } from "./dom.js";

const MOST_ROWS = 100;

export async function statusView({ main }) {
  const { sources, index, notes, operator } = await api("status");
  const facts =
    index &&
    `${index.passages.toLocaleString()} passages · ${index.model} · reranker ${index.reranker ?? "off"}`;
  main.append(
    el("h1", {}, "Status"),
    el("p", { class: "quiet" }, facts ?? "Operators also see failures, queued work and gaps here."),
    ...notesList(notes),
    ...sources.map(sourceCard),
  );
  if (!operator) return;

  const { gaps, neglected, notes: gapNotes } = await api("gaps");
  const question = ({ question, variants, count }) =>
    el(
      "li",
      {},
      el("b", {}, `${count}× `),
      question,
      el("small", {}, variants.slice(0, 3).join(" · ")),
    );
  const page = ({ document, title, citations, updated_at }) =>
    el(
      "li",
      {},
      el("b", {}, `${citations}× `),
      el("a", { href: `?${new URLSearchParams({ document })}` }, title),
      el("small", {}, `last edited ${dateOf(updated_at)}`),
    );
  main.append(
    ...notesList(gapNotes),
    ranking("Questions without an answer", gaps.map(question)),
    ranking("Most cited, and not edited for a year", neglected.map(page)),
  );
}

function sourceCard(source) {
  const { name, type, documents, synced_at, schedule, error } = source;
  const queued = source.queued?.map(({ id, attempts, error }) => ({
    id: id ?? "the whole source",
    reason: error ? `failed ${attempts} times: ${error}` : "waiting",
  }));
  const facts = [
    `${documents.toLocaleString()} documents`,
    synced_at ? `synced ${timeOf(synced_at)}` : "not synced yet",
    schedule && `on ${schedule}`,
  ];
  return el(
    "section",
    { class: "card" },
    el("h2", {}, name, el("small", {}, type)),
    el("p", { class: "quiet" }, facts.filter(Boolean).join(" · ")),
    error && el("p", { class: "note error" }, error),
    findings("failed", source.failed, true),
    findings("queued", queued, true),
    findings("with warnings", source.warnings),
    findings("skipped", source.skipped),
  );
}

function findings(label, list = [], open = false) {
  if (list.length === 0) return undefined;
  const row = ({ id, reason }) => el("li", {}, id && el("code", {}, id), ` ${reason}`);
  return el(
    "details",
    { open },
    el("summary", {}, `${list.length} ${label}`),
    el("ul", {}, list.slice(0, MOST_ROWS).map(row)),
    list.length > MOST_ROWS && el("small", {}, "kb status --json lists the rest."),
  );
}

function ranking(title, rows) {
  const list = rows.length > 0 ? el("ol", {}, rows) : el("p", { class: "quiet" }, "None.");
  return el("section", { class: "card ranking" }, el("h2", {}, title), list);
}
