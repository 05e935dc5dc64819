/** An element. Strings become text nodes, so nothing on this page is ever parsed as markup. */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

/** Undefined unless it is a web address: a page's links are anyone's writing. */
export function outsideLink(url, ...children) {
  if (!/^(https?:\/\/|mailto:)/i.test(url ?? "")) return undefined;
  return el("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, ...children);
}

export function notesList(notes) {
  return notes.map((note) => el("p", { class: "note" }, note));
}

export function failure(error) {
  return el("p", { class: "note error", role: "alert" }, error.message);
}

export function dateOf(iso) {
  return new Date(iso).toLocaleDateString(undefined, { dateStyle: "medium" });
}

export function timeOf(iso) {
  return new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
